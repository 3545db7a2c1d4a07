package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestJobsGoByPriorityThenAge(t *testing.T) {
	t.Parallel()
	mail := newSite(t).queue("mail")
	mail.post(mail.path+"/claim", nil).ok(doc{"jobs": []doc{}})
	for _, priority := range []string{"low", "normal", "high"} {
		mail.sendEach(doc{"queue": "mail", "priority": priority, "data": 9007199254740993}, priority+"1", priority+"2")
	}
	first := mail.claim(doc{})
	same(t, titles(first), "high1")
	first[0].must(t, doc{"attempt": 1, "priority": "high", "data": 9007199254740993})
	rest := mail.claim(doc{"max": 4})
	same(t, titles(rest), "high2", "normal1", "normal2", "low1")
	mail.holds(1, 5, 0, 0)
	mail.settle("complete", receipts(append(first, rest...)...))
	mail.holds(1, 0, 0, 0)
}

func TestLowWaitsBehindAStreamOfHighAndItsAgeShows(t *testing.T) {
	t.Parallel()
	mail := newSite(t).queue("mail")
	mail.sendEach(doc{"queue": "mail", "priority": "low"}, "newsletter")
	mail.pass(time.Second)
	for range 10 {
		mail.sendEach(doc{"queue": "mail", "priority": "high"}, "code", "code")
		mail.take("code", "1m")
	}
	age := mail.get(mail.path).ok(doc{"ready": 11}).number("oldest_age")
	equal(t, age >= 1 && age < 60, true)
}

func TestLeaseThatRunsOutOffersTheJobAgainAndFencesTheOldWorker(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	slow, heir := site.queue("mail"), site.addNode().queue("mail")
	ids := slow.add("a")
	start := time.Now()
	lost := slow.take("a", "300ms")
	held := heir.take("a", "1h").must(t, doc{"id": ids[0], "attempt": 2})
	equal(t, time.Since(start) >= 300*time.Millisecond, true)

	slow.settle("complete", receipts(lost), lost)
	slow.settle("retry", receipts(lost), lost)
	slow.settle("extend", receipts(lost).with(doc{"lease": "1ms"}), lost)
	site.queue("other").settle("complete", receipts(held), held)
	heir.holds(0, 1, 0, 0)
	heir.settle("complete", receipts(lost, held), lost)
	heir.holds(0, 0, 0, 0)
}

func TestExtendKeepsTheJob(t *testing.T) {
	t.Parallel()
	mail := newSite(t).queue("mail")
	mail.add("extended", "left")
	jobs := mail.claim(doc{"max": 2, "lease": "2s"})
	mail.settle("extend", receipts(jobs[0]).with(doc{"lease": "1h"}))
	mail.take("left", "1h")
	same(t, titles(mail.claim(doc{"wait": "50ms"})))
	mail.settle("complete", receipts(jobs[0]))
}

func TestRetryWaitsThenDiesAndIsRedriven(t *testing.T) {
	t.Parallel()
	mail := newSite(t).queue("mail")
	mail.configure(doc{"max_attempts": 3})
	ids := mail.add("a")
	mail.settle("retry", receipts(mail.take("a", "1m"))) // with the default backoff
	second := mail.take("a", "1m").must(t, doc{"attempt": 2})
	start := time.Now()
	mail.settle("retry", receipts(second).with(doc{"delay": "300ms", "reason": "busy"}))
	third := mail.take("a", "1m")
	equal(t, time.Since(start) >= 300*time.Millisecond, true)
	mail.settle("retry", receipts(third).with(doc{"reason": "no such <mailbox>"}))
	mail.holds(0, 0, 0, 1)
	mail.all(mail.path+"/dead", "jobs")[0].must(t, doc{"id": ids[0], "title": "a", "reason": "no such <mailbox>"})

	mail.post(mail.path+"/redrive", nil).ok(doc{"redriven": 1})
	again := mail.take("a", "1m").must(t, doc{"id": ids[0], "attempt": 1})
	mail.settle("complete", receipts(second, third), second, third)
	mail.settle("retry", receipts(again).with(doc{"delay": "1h"}))
	mail.holds(0, 0, 1, 0)
}

func TestQueueKeepsTenThousandDeadJobs(t *testing.T) {
	t.Parallel()
	mail := newSite(t).queue("mail")
	mail.configure(doc{"max_attempts": 1})
	for chunk := range slices.Chunk(numbered("n", 10_010), 1000) {
		mail.add(chunk...)
		mail.settle("retry", receipts(mail.claim(doc{"max": 1000})...))
	}
	mail.holds(0, 0, 0, 10_000)
	mail.delete(mail.path + "/dead").ok(doc{"dropped": 10_000})

	names := numbered("abandoned", 30)
	mail.add(names...)
	mail.claim(doc{"max": 30, "lease": "10ms"})
	mail.holds(0, 0, 0, 30)
	dead := mail.all(mail.path+"/dead?limit=7", "jobs")
	same(t, sorted(titles(dead)), names...)
	equal(t, mentions(dead[0].text("reason"), "lease"), true)
}

func TestIDsExpiryDelaysAndCronWorkForQueues(t *testing.T) {
	t.Parallel()
	mail := newSite(t).queue("mail")
	job := doc{"queue": "mail", "title": "once", "id": "x"}
	mail.notify(job)
	mail.settle("complete", receipts(mail.take("once", "1m")))
	mail.notify(job).must(t, doc{"duplicate": true})
	mail.notify(job.with(doc{"queue": "other"})).must(t, doc{"duplicate": nil})
	mail.notify(doc{"queue": "mail", "title": "expired", "ttl": "50ms"})
	mail.pass(50 * time.Millisecond)
	mail.notify(doc{"queue": "mail", "title": "delayed", "delay": "100ms"})
	mail.take("delayed", "1m")
	mail.schedule("tick", doc{"queue": "mail", "title": "tick", "cron": "@every 1s"})
	equal(t, mail.take("tick", "1m")["id"] != mail.take("tick", "1m").must(t, doc{"schedule": "tick"})["id"], true)
}

func TestQueuesAreListedAndDeleted(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	names := sorted([]string{"mail", "Mail", "{mail}", "mail:dead", "a/b", "100%", "通知"})
	for _, name := range names {
		site.queue(name).add(name, "left")
	}
	listed := site.all("/v1/queues?limit=2", "queues")
	same(t, sorted(pluck(listed, "queue")), names...)
	listed[0].must(t, doc{"ready": 2})
	for _, name := range names {
		queue := site.queue(name)
		job := queue.take(name, "1m")
		queue.delete(queue.path).ok(nil)
		queue.settle("complete", receipts(job), job)
		same(t, titles(queue.claim(doc{})))
	}
	site.get("/v1/queues").ok(doc{"queues": []doc{}})
}

func TestBadQueueRequestsLeaveTheJobAsItWas(t *testing.T) {
	t.Parallel()
	mail := newSite(t).queue("mail")
	mail.add("held", "ready")
	job := mail.take("held", "1h")
	for field, values := range map[string][]any{"wait": {"61s", "soon"}, "lease": {"13h", 0, -1}, "max": {0, 1001, 1.5}, "size": {1}} {
		for _, value := range values {
			mail.post(mail.path+"/claim", doc{field: value}).invalid(field)
		}
	}
	for _, verb := range []string{"/complete", "/retry", "/extend"} {
		mail.post(mail.path+verb, doc{}).invalid("receipts")
		mail.post(mail.path+verb, doc{"receipts": []string{job.text("receipt"), "nonsense"}}).invalid("receipts")
	}
	mail.post(mail.path+"/retry", receipts(job).with(doc{"delay": "soon"})).invalid("delay")
	mail.post(mail.path+"/extend", receipts(job).with(doc{"lease": "13h"})).invalid("lease")
	mail.post(mail.path+"/complete", receipts(job).with(doc{"lease": "1m"})).invalid("lease")
	mail.put(mail.path, doc{"max_attempts": 0}).invalid("max_attempts")
	mail.post("/v1/queues/"+strings.Repeat("q", 256)+"/claim", nil).invalid("queue")
	mail.post(sendPath, doc{"queue": "mail", "title": "a", "key": "k"}).invalid("key")
	mail.get(mail.path).is(http.StatusOK, doc{"ready": 1, "leased": 1, "max_attempts": 10})
	mail.settle("complete", receipts(job))
}

func TestDeleteThatHopesToPickJobsDeletesNone(t *testing.T) {
	t.Parallel()
	mail := newSite(t).queue("mail")
	mail.configure(doc{"max_attempts": 1})
	ids := mail.add("a", "b")
	mail.settle("retry", receipts(mail.take("a", "1m")))
	for _, path := range []string{mail.path, mail.path + "/dead"} {
		mail.call(http.MethodDelete, path, doc{"ids": ids}).refused(http.StatusBadRequest, "ids")
	}
	mail.holds(1, 0, 0, 1)
}

func TestClaimStopsAtFourMebibytes(t *testing.T) {
	t.Parallel()
	mail := newSite(t).queue("mail")
	for range 2 {
		mail.sendEach(doc{"queue": "mail", "body": strings.Repeat("x", 64_000)}, numbered("n", 35)...)
	}
	equal(t, len(mail.claim(doc{"max": 1000})), 66)
}
