package queue

import "time"

// Ticks is a time on Redis's clock, or a duration, in units of 10 µs. A
// position in an inbox is one too. Fifteen digits leave room for a class digit
// in a ZSET's score until the year 2286.
type Ticks int64

const tick = 10 * time.Microsecond

// ticksIn rounds up, so that nothing happens early.
func ticksIn(d time.Duration) int64 { return int64((d + tick - 1) / tick) }

// ticksAt rounds up too. It gives 0 for the zero time and for nothing else.
func ticksAt(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return max((t.UnixMicro()+9)/10, 1)
}

// Time returns t in UTC, or the zero time for 0.
func (t Ticks) Time() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(t) * 10).UTC()
}

func (t Ticks) duration() time.Duration { return time.Duration(t) * tick }
