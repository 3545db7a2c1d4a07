package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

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

func TestQueueWithoutWorkersKeepsNothingOfJobsThatExpiredOutOfOrder(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	job := func(ttl string) doc { return doc{"queue": "mail", "title": "a", "ttl": ttl} }
	site.batch(job("20ms"), job("10ms"), job("10ms"))
	site.pass(30 * time.Millisecond)
	site.notify(job("1h"))
	equal(t, site.redis.LLen(t.Context(), site.prefix+":queue:{mail}:normal").Val(), 1)
}

func TestJobThatExpiresUnderItsLeaseIsDroppedWhenGivenBack(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	mail := site.queue("mail")
	mail.notify(doc{"queue": "mail", "title": "a", "ttl": "1h"})
	job := mail.take("a", "1m")
	deadlines := site.prefix + ":queue:{mail}:deadlines"
	check(t, site.redis.ZIncrBy(t.Context(), deadlines, -2*3600*1e5, job.text("receipt")[:16]).Err()) // two hours go by
	mail.holds(0, 1, 0, 0)
	mail.settle("retry", receipts(job))
	mail.get(mail.path).ok(doc{"ready": 0, "leased": 0, "delayed": 0, "dead": 0})
	equal(t, site.redis.Exists(t.Context(), deadlines).Val(), 0)
}

func TestClaimStopsAtFourMebibytes(t *testing.T) {
	t.Parallel()
	mail := newSite(t).queue("mail")
	for range 2 {
		mail.sendEach(doc{"queue": "mail", "body": strings.Repeat("x", 64_000)}, numbered("n", 35)...)
	}
	equal(t, len(mail.claim(doc{"max": 1000})), 66)
}

func TestIDSentToOverlappingUsersFallsBackOnceForEach(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	notification := fallback("10ms").with(doc{"id": "x", "title": "a"})
	site.batch(notification.with(doc{"users": []string{"ann", "bob"}}), notification.with(doc{"users": []string{"ann", "cat"}}))
	site.pass(20 * time.Millisecond)
	same(t, sorted(pluck(site.queue("email").claim(doc{"max": 10}), "user")), "ann", "bob", "cat")
}
