executable('memory-api', 'memory_api.c', dependencies: opencl_loader)
