"""The weftcl OpenCL CPU runtime. PyOpenCL finds it by itself; other programs need `weftcl env` or `weftcl register`."""
