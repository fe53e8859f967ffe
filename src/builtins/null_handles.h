/* Follows Clang's header in every program. Its null handles are casts that become invalid IR, or crash Clang. */

#ifdef __opencl_c_device_enqueue
__attribute__((overloadable, const)) queue_t __null_queue(void);
__attribute__((overloadable, const)) clk_event_t __null_event(void);
#undef CLK_NULL_QUEUE
#undef CLK_NULL_EVENT
#define CLK_NULL_QUEUE __null_queue()
#define CLK_NULL_EVENT __null_event()
#endif

#ifdef __opencl_c_pipes
__attribute__((overloadable, const)) reserve_id_t __null_reserve_id(void);
#undef CLK_NULL_RESERVE_ID
#define CLK_NULL_RESERVE_ID __null_reserve_id()
#endif
