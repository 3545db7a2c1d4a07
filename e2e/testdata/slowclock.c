// Preloaded into redis-server, sets its clock five minutes back.
// libfaketime would do, but it clashes with Redis's allocator.
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

int gettimeofday(struct timeval *now, void *zone) {
	int failed = syscall(SYS_gettimeofday, now, zone);
	now->tv_sec -= 300;
	return failed;
}
