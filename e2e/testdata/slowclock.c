// Preloaded into redis-server, sets its clock back by $SECONDS_BEHIND.
// libfaketime would do, but it clashes with Redis's allocator.
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

int gettimeofday(struct timeval *now, void *zone) {
	const char *behind = getenv("SECONDS_BEHIND");
	int failed = syscall(SYS_gettimeofday, now, zone);
	now->tv_sec -= behind ? atol(behind) : 0;
	return failed;
}
