package e2e

import (
	"testing"
	"time"
)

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
