package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

var priorities = []string{"high", "normal", "low"}

func TestEmptyInboxGivesACursorToResumeFrom(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.connect("ann").replayed()
	ann.synced.must(t, doc{"unread": 0})
	equal(t, ann.cursor() != "" && url.QueryEscape(ann.cursor()) == ann.cursor(), true)
	ann.close()
	site.send("ann", "a")
	site.addNode().connect("ann", from(ann.cursor())).replayed("a").synced.must(t, doc{"unread": 1})
}

func TestReplayRunsByPriorityThenAcceptance(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	for _, round := range []string{"1", "2"} {
		for _, priority := range []string{"low", "high", "normal"} {
			site.sendEach(doc{"user": "ann", "priority": priority}, priority+round)
		}
	}
	site.connect("ann").replayed("high1", "high2", "normal1", "normal2", "low1", "low2").synced.must(t, doc{"unread": 6})
}

func TestEveryCursorResumesExactlyWhileSendsGoOn(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	nodes := site.grow(2)
	names := numbered("n", 90)
	send := func(from, to int) {
		for i := from; i < to; i++ {
			nodes[i%2].sendEach(doc{"user": "ann", "priority": priorities[i%3]}, names[i])
		}
	}
	send(0, 30)
	var sender sync.WaitGroup
	sender.Go(func() { send(30, len(names)) })
	defer sender.Wait()

	// Each event of the first connection, replayed or live, starts another connection.
	first := site.connect("ann")
	var arrived []doc
	var resumed []*client
	for i := range names {
		if i < len(first.replay) {
			arrived = append(arrived, first.replay[i])
		} else {
			arrived = append(arrived, first.news())
		}
		resumed = append(resumed, nodes[i%2].connect("ann", from(arrived[i].text("cursor"))))
	}
	sender.Wait()
	site.send("ann", "end")
	for i, client := range resumed {
		same(t, client.gaps)
		whole := slices.Concat(arrived[:i+1], client.replay, client.collect(len(names)-i-1-len(client.replay)))
		client.expect("end")
		for p, priority := range priorities {
			var want []string
			for j := p; j < len(names); j += 3 {
				want = append(want, names[j])
			}
			same(t, titles(slices.DeleteFunc(slices.Clone(whole), func(d doc) bool { return d["priority"] != priority })), want...)
		}
	}
}

func TestAckIsSharedWhileEachDeviceKeepsItsCursor(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	tablet := site.connect("ann")
	tablet.close()
	names := numbered("n", 500)
	site.send("ann", names...)
	laptop := site.connect("ann").replayed(names...)

	laptop.ack(laptop.replay[497].text("cursor"))
	laptop.ack(laptop.replay[3].text("cursor"))
	site.connect("ann").replayed(names[498:]...)
	laptop.ack(laptop.cursor())
	site.addNode().connect("ann").replayed().synced.must(t, doc{"unread": 500})
	site.connect("ann", from(tablet.cursor())).replayed(names...)
	equal(t, len(site.as("ann").all("/v1/inbox", "notifications")), 500)
}

func TestForeignAckHidesNothing(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.send("ann", "a")
	site.send("bob", "b")
	ann := site.connect("ann")
	ann.ask(doc{"type": "ack", "cursor": site.connect("bob").cursor()})
	ann.ask(doc{"type": "ack", "cursor": "nonsense"}).must(t, invalidFrame)
	site.connect("ann").replayed("a")
}

func TestUnusableCursorResets(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.send("bob", "seen", "for bob")
	bob := site.connect("bob")
	bob.ack(bob.replay[0].text("cursor"))
	site.send("ann", "for ann")
	for _, cursor := range []string{site.connect("ann").cursor(), site.connect("empty").cursor(), "nonsense", "é.-1", strings.Repeat("9", 2000)} {
		site.connect("bob", from(cursor)).replayedAfterGap("reset", "for bob")
	}
}

func TestTrimmingIsToldAndSparesOtherPriorities(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_INBOX_MAX": "3"})
	low := doc{"user": "ann", "priority": "low"}
	ann := site.connect("ann")
	site.sendEach(doc{"user": "ann", "priority": "high"}, "alarm")
	ann.expect("alarm")
	site.sendEach(low, "a", "b")
	afterA, afterB := ann.expect("a").text("cursor"), ann.expect("b").text("cursor")
	site.sendEach(low, "c", "d", "e")

	late := site.connect("ann", from(ann.cursor())).replayedAfterGap("trimmed", "alarm", "c", "d", "e")
	late.synced.must(t, doc{"unread": 4})
	site.connect("ann").replayedAfterGap("trimmed", "alarm", "c", "d", "e")
	site.connect("ann", from(afterA)).replayedAfterGap("trimmed", "c", "d", "e")
	site.connect("ann", from(afterB)).replayed("c", "d", "e")
	site.connect("ann", from(late.cursor())).replayed()
}

func TestAgeingOutIsToldEvenWhenNothingIsLeft(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_INBOX_TTL": "2s"})
	ann := site.connect("ann")
	site.send("ann", "a")
	afterA := ann.expect("a").text("cursor")
	site.addNode(settings{"BELFRY_INBOX_TTL": "1h"}).pass(2100 * time.Millisecond)
	late := site.connect("ann", from(ann.cursor())).replayedAfterGap("trimmed")
	late.synced.must(t, doc{"unread": 0})
	site.connect("ann", from(afterA)).replayed()
	site.connect("ann", from(late.cursor())).replayed()
}

func TestReplaySkipsWhatWasReadInTheMiddleOfIt(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.send("ann", "old")
	cursor := site.connect("ann").cursor()
	ids := site.send("ann", "a", "b", "c", "d")
	site.connect("ann", from(cursor)).replayed("a", "b", "c", "d")
	site.change("ann", "read", only(ids[3]))
	site.connect("ann", from(cursor)).replayed("a", "b", "c")
	site.change("ann", "read", only(ids[1]))
	site.change("ann", "remove", only(ids[3]))
	site.connect("ann", from(cursor)).replayed("a", "c")
}

// A master that was replaced gives out positions that the new one never had.
func TestCursorFromUndoneWritesIsReset(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.connect("ann")
	site.send("ann", "missed")
	epoch, digits, _ := strings.Cut(ann.expect("missed").text("cursor"), ".")
	position, err := strconv.ParseInt(digits, 36, 64)
	check(t, err)
	undone := epoch + "." + strconv.FormatInt(position+1, 36)
	site.send("ann", "later")
	ann.expect("later")

	equal(t, ann.ask(doc{"type": "ack", "cursor": undone}).text("type"), "error")
	site.as("ann").post("/v1/inbox/read", doc{"all": true, "cursor": undone}).refused(http.StatusBadRequest, "cursor")
	site.connect("ann", from(undone)).replayedAfterGap("reset", "missed", "later")
}
