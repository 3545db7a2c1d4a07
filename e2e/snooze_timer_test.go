package e2e

import "testing"

func TestSnoozingInEveryCombinationKeepsOneTimerEach(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ids := site.send("ann", "moved", "stays")
	ann := site.connect("ann")
	for _, absent := range numbered("absent", 5) {
		site.as("ann").post("/v1/inbox/snooze", snooze("1000d", ids[0], ids[1], absent)).ok(nil)
	}
	timers, err := site.redis.ZCard(t.Context(), site.prefix+":{schedules}:due").Result()
	check(t, err)
	equal(t, timers, 2)

	site.change("ann", "snooze", snooze("300ms", ids...))
	site.change("ann", "snooze", snooze("1h", ids[0]))
	ann.require(func(event doc) bool { return event.has(doc{"title": "stays", "woken": true}) })
	site.lists("ann", "stays")
}
