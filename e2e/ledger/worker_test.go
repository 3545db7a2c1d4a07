package ledger

import (
	"slices"
	"time"
)

const lease = 2 * time.Second

// keepWorking claims and completes a queue's jobs. Now and then it abandons one, as a worker that crashes does.
func (r *run) keepWorking(queue string, d dice) {
	claim := map[string]any{"wait": "1s", "lease": lease.String(), "max": 2 * r.batch}
	for ; r.receiving.Err() == nil; pause(r.receiving, d.millis(20, 150)) {
		var answer struct {
			Jobs []struct {
				delivery
				Receipt string
				Attempt int
			}
		}
		asked := time.Now()
		if _, err := r.try(r.receiving, d.IntN(nodeCount), time.Minute, "POST /v1/queues/"+queue+"/claim", claim, &answer); err != nil {
			continue
		}
		answered := time.Now()
		var receipts []string
		var held []*offer
		for i, job := range answer.Jobs {
			r.checkContent(job.delivery)
			o := &offer{id: job.ID, attempt: job.Attempt, claim: span{asked, answered}, index: i, sentAt: job.SentAt}
			if o.abandoned = job.Attempt == 1 && job.ID%10 == 0; !o.abandoned {
				receipts, held = append(receipts, job.Receipt), append(held, o)
			}
			r.book.write(func() { r.book.offers = append(r.book.offers, o) })
		}
		r.complete(queue, receipts, held)
	}
}

func (r *run) complete(queue string, receipts []string, held []*offer) {
	if len(receipts) == 0 {
		return
	}
	var answer struct{ Stale []string }
	status, _ := r.insist(r.receiving, anyNode, "POST /v1/queues/"+queue+"/complete", map[string]any{"receipts": receipts}, &answer)
	r.book.write(func() {
		for i, o := range held {
			o.completed = status != 0 && !slices.Contains(answer.Stale, receipts[i])
		}
	})
}
