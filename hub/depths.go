package hub

import (
	"context"

	"github.com/belfry-hub/belfry/queue"
	"github.com/prometheus/client_golang/prometheus"
)

// maxMeasuredQueues bounds the queue label, since senders choose the names.
const maxMeasuredQueues = 100

var (
	jobsDesc = prometheus.NewDesc("belfry_queue_jobs", "Jobs in each of the first 100 queues by name. Every node reports the same.", []string{"queue", "state"}, nil)
	ageDesc  = prometheus.NewDesc("belfry_queue_oldest_seconds", "Age of each of those queues' oldest ready job.", []string{"queue"}, nil)
)

// depths reads the queues from Redis when metrics are collected.
type depths struct{ store *queue.Store }

func (depths) Describe(descs chan<- *prometheus.Desc) {
	descs <- jobsDesc
	descs <- ageDesc
}

// Collect gives nothing during an outage, when the other metrics matter most.
func (d depths) Collect(metrics chan<- prometheus.Metric) {
	queues, _, _ := d.store.Queues(context.Background(), "", maxMeasuredQueues)
	for _, q := range queues {
		for state, jobs := range map[string]int{"ready": q.Ready, "leased": q.Leased, "delayed": q.Delayed, "dead": q.Dead} {
			metrics <- prometheus.MustNewConstMetric(jobsDesc, prometheus.GaugeValue, float64(jobs), q.Name, state)
		}
		metrics <- prometheus.MustNewConstMetric(ageDesc, prometheus.GaugeValue, q.OldestAge.Seconds(), q.Name)
	}
}
