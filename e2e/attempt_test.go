package e2e

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/belfry-hub/belfry/internal/testbed"
)

func TestClaimsLeaveJobsAloneWhileAReplicaIsMissing(t *testing.T) {
	t.Parallel()
	master := ownRedis(t, testbed.RedisOptions{Args: []string{"--repl-diskless-sync-delay", "0"}})
	site := newSiteOn(t, master)
	mail, careful := site.queue("mail"), site.addNode(waitForOne).queue("mail")
	mail.add("a", "b", "c")
	mail.take("a", "1m") // Redis now has the script
	for range 2 {
		careful.post(mail.path+"/claim", nil).refused(http.StatusServiceUnavailable)
	}
	mail.get(mail.path).ok(doc{"ready": 1, "leased": 2}) // only the first failure took a job

	host, port, _ := net.SplitHostPort(master.Addr)
	ownRedis(t, testbed.RedisOptions{Args: []string{"--replicaof", host, port}})
	eventually(t, func() error { return careful.put(mail.path, doc{}).differs(http.StatusOK, nil) })
	careful.take("c", "1m").must(t, doc{"attempt": 1})
}

func TestChangingAWebhookCostsNoJobAnAttempt(t *testing.T) {
	t.Parallel()
	app := newReceiver(t, acceptAll)
	mail := newSite(t, allowing(app)).queue("mail")
	mail.add(numbered("n", 150)...)
	for i := range 60 {
		mail.configure(doc{"max_attempts": 1, "webhook": app.webhook().with(doc{"concurrency": 2 + i%2})})
	}
	mail.holds(0, 0, 0, 0)
	equal(t, len(app.calls), 150)
}

func TestReasonFromAWebhookIsCutShort(t *testing.T) {
	t.Parallel()
	app := newReceiver(t, func(_ doc, w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprintln(conn, strings.Repeat("x", 5000))
			conn.Close()
		}
	})
	mail := newSite(t, allowing(app)).queue("mail")
	mail.configure(doc{"max_attempts": 1, "webhook": app.webhook()})
	mail.add("a")
	mail.holds(0, 0, 0, 1)
	equal(t, len(mail.all(mail.path+"/dead", "jobs")[0].text("reason")), 1000)
}
