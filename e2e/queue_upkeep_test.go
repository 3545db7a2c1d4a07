package e2e

import (
	"net/http"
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

func TestIDSentToOverlappingUsersFallsBackOnceForEach(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	notification := fallback("10ms").with(doc{"id": "x", "title": "a"})
	site.batch(notification.with(doc{"users": []string{"ann", "bob"}}), notification.with(doc{"users": []string{"ann", "cat"}}))
	site.pass(20 * time.Millisecond)
	same(t, sorted(pluck(site.queue("email").claim(doc{"max": 10}), "user")), "ann", "bob", "cat")
}
