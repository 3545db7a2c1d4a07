package e2e

import (
	"net/http"
	"testing"
	"time"
)

func (c caller) schedule(name string, notification doc) doc {
	c.t.Helper()
	return c.put(schedulePath(name), notification).ok(doc{"schedule": name})
}

func (c caller) schedules(query string) []string {
	c.t.Helper()
	return sorted(pluck(c.all("/v1/schedules?limit=7&"+query, "schedules"), "schedule"))
}

func TestNamedScheduleCanBeMovedCancelledAndUsedAgain(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	other := site.addNode()
	ann := site.connect("ann")
	far := doc{"user": "ann", "title": "far", "delay": "1h"}
	near := doc{"user": "ann", "title": "near", "delay": "20ms"}
	site.schedule("postponed", near.with(doc{"title": "too early", "delay": "2s"}))
	at := other.schedule("postponed", far)["at"]
	site.schedule("called off", near.with(doc{"title": "called off", "delay": "2s"}))
	site.delete(schedulePath("called off")).ok(cancelled)
	site.schedule("hastened", far)
	site.schedule("hastened", near)
	first := ann.expect("near").must(t, doc{"schedule": "hastened"})
	site.delete(schedulePath("hastened")).refused(http.StatusConflict)

	for _, name := range []string{"hastened", "called off"} {
		site.schedule(name, near)
		equal(t, ann.expect("near")["id"] != first["id"], true)
		site.schedule(name, far)
		site.delete(schedulePath(name)).ok(cancelled)
	}
	site.pass(2 * time.Second)
	site.lists("ann", "near", "near", "near")
	site.get(schedulePath("postponed")).ok(doc{"user": "ann", "title": "far", "at": at})
}

func TestRetriedPutDoesNotFireTwice(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.connect("ann")
	reminder, retrying := doc{"user": "ann", "title": "once", "delay": "20ms"}, site.with("Idempotency-Key", "attempt")
	first := retrying.schedule("reminder", reminder)
	ann.expect("once")
	retrying.schedule("reminder", reminder).must(t, doc{"at": first["at"]})
	site.with("Idempotency-Key", "another").schedule("reminder", reminder.with(doc{"title": "anew", "delay": "100ms"}))
	ann.expect("anew")
}

func TestSchedulesAreListedAndCancelledByPrefix(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	meeting := numbered("meeting-9:", 150)
	for _, name := range meeting {
		site.schedule(name, doc{"user": "bob", "title": "a", "delay": "1h"})
	}
	for _, name := range []string{"meeting-90:a", "meeting-*", "meeting-9"} {
		site.schedule(name, doc{"user": "ann", "title": "a", "cron": "@daily"})
	}
	site.schedule(meeting[0], doc{"user": "ann", "title": "handed over", "delay": "1h"})
	same(t, site.schedules("prefix=meeting-9:"), meeting...)
	same(t, site.schedules("user=bob"), meeting[1:]...)
	same(t, site.schedules("user=ann&prefix=meeting-9:"), meeting[0])
	same(t, site.schedules("prefix=meeting-*"), "meeting-*")

	site.delete("/v1/schedules").invalid("prefix")
	site.delete("/v1/schedules?prefix=").invalid("prefix")
	site.delete("/v1/schedules?prefix=meeting-9:").ok(doc{"cancelled": 150})
	site.delete("/v1/schedules?prefix=meeting-9:").ok(doc{"cancelled": 0})
	site.delete(schedulePath(meeting[5])).ok(cancelled)
	same(t, site.schedules(""), "meeting-*", "meeting-9", "meeting-90:a")
	same(t, site.schedules("user=bob"))
}

func TestScheduleNamesAreComparedExactly(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	for _, name := range awkwardNames {
		site.schedule(name, doc{"user": name, "title": name, "delay": "1h"})
	}
	same(t, site.schedules(""), sorted(awkwardNames)...)
	for _, name := range awkwardNames {
		site.get(schedulePath(name)).ok(doc{"schedule": name, "user": name, "title": name})
		site.delete(schedulePath(name)).ok(cancelled)
	}
}

func TestBadPutLeavesTheScheduleAsItWas(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	plain := doc{"user": "ann", "title": "changed"}
	site.schedule("daily", doc{"user": "ann", "title": "kept", "cron": "0 9 * * 1-5", "timezone": "Europe/Paris"})
	path := schedulePath("daily")
	before := site.get(path).ok(doc{"title": "kept", "cron": "0 9 * * 1-5", "timezone": "Europe/Paris"})
	for _, rule := range badRules {
		site.put(path, plain.with(doc{"cron": rule})).invalid("cron")
	}
	site.put(path, plain.with(doc{"cron": "@daily", "timezone": "Mars/Base"})).invalid("timezone", "Mars/Base")
	site.put(path, plain.with(doc{"delay": "1h", "timezone": "UTC"})).invalid("timezone")
	site.put(path, plain.with(doc{"delay": "1h", "id": "x"})).invalid("id")
	site.put(path, plain.with(doc{"delay": "1h", "cron": "@daily"})).refused(http.StatusBadRequest, "delay", "cron")
	site.put(path, plain).refused(http.StatusBadRequest, "delay", "cron")
	site.put(schedulePath("~mine"), plain.with(doc{"delay": "1h"})).refused(http.StatusBadRequest, "~")
	site.get(path).ok(before)
}
