package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/belfry-hub/belfry/internal/testbed"
)

func TestEachLimitOfARequestAtItJustOverAndAtTenTimes(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 128)
	valid := doc{"user": "ann", "title": "a"}
	send := func(fields doc) reply { return site.post(sendPath, doc{"title": "a"}.with(fields)) }
	padded := func(object string, bytes int) string {
		return "{" + strings.Repeat(" ", bytes-len(object)) + object[1:]
	}
	batch := encode(doc{"notifications": []doc{valid}})
	text := func(bytes int) string { return strings.Repeat("x", bytes) }
	claim := func(options doc) reply {
		site.queue("mail").add("job")
		return site.post("/v1/queues/mail/claim", options)
	}
	site.queue("mail").add("job")
	receipt := site.queue("mail").take("job", "1h").text("receipt")

	const day, tooLarge, invalid = 24 * 60 * 60, http.StatusRequestEntityTooLarge, http.StatusBadRequest
	for _, limit := range []struct {
		most, status int
		word         string
		try          func(int) reply
	}{
		{64 << 10, tooLarge, "65536", func(n int) reply { return site.post(sendPath, padded(encode(valid), n)) }},
		{4 << 20, tooLarge, "4194304", func(n int) reply { return site.begin("POST", batchPath, padded(batch, n)).answer() }},
		{4 << 20, tooLarge, "4194304", func(n int) reply { return site.beginChunked(batchPath, padded(batch, n), lastChunk).answer() }},
		{1000, invalid, "1000", func(n int) reply { return send(doc{"users": slices.Repeat([]int{7}, n)}) }},
		{1000, invalid, "1000", func(n int) reply { return site.post(batchPath, doc{"notifications": slices.Repeat([]doc{valid}, n)}) }},
		{1000, invalid, "1000", func(n int) reply { return site.as("ann").post("/v1/inbox/read", only(numbered("n", n)...)) }},
		{1000, invalid, "1000", func(n int) reply {
			return site.post("/v1/queues/mail/extend", doc{"receipts": slices.Repeat([]string{receipt}, n)})
		}},
		{10_000, invalid, "recipients", func(n int) reply {
			var items []doc
			for users := range slices.Chunk(numbered("u", n), 1000) {
				items = append(items, doc{"users": users, "title": "a", "transient": true})
			}
			return site.post(batchPath, doc{"notifications": items})
		}},
		{5*365 + 2, invalid, "5 years", func(n int) reply { return send(valid.with(doc{"delay": n * day})) }},
		{5*365 + 2, invalid, "5 years", func(n int) reply { return send(valid.with(doc{"at": time.Now().Unix() + int64(n*day)})) }},
		{255, invalid, "255", func(n int) reply { return send(doc{"user": text(n)}) }},
		{255, invalid, "255", func(n int) reply { return send(valid.with(doc{"id": text(n)})) }},
		{255, invalid, "255", func(n int) reply { return send(valid.with(doc{"key": text(n)})) }},
		{255, invalid, "255", func(n int) reply { return send(doc{"topic": text(n)}) }},
		{255, invalid, "255", func(n int) reply { return send(doc{"queue": text(n)}) }},
		{255, invalid, "255", func(n int) reply { return site.put(schedulePath(text(n)), valid.with(doc{"delay": "1h"})) }},
		{100, invalid, "100", func(n int) reply { return site.as("ann").get(fmt.Sprint("/v1/inbox?limit=", n)) }},
		{60, invalid, "1m", func(n int) reply { return claim(doc{"wait": n}) }},
		{day / 2, invalid, "12h", func(n int) reply { return claim(doc{"lease": n}) }},
		{1000, invalid, "1000", func(n int) reply { return claim(doc{"max": n}) }},
		{100, http.StatusConflict, "100", func(n int) reply {
			user := fmt.Sprint("snoozer", n)
			return site.as(user).post("/v1/inbox/snooze", snooze("1h", site.send(user, numbered("n", n)...)...))
		}},
	} {
		answer := limit.try(limit.most)
		for retries := 3; answer.status == http.StatusServiceUnavailable && retries > 0; retries-- { // the machine is busy
			answer = limit.try(limit.most)
		}
		if answer.status != http.StatusOK && answer.status != http.StatusAccepted {
			t.Errorf("%.100s at %d: %d %s", answer.to, limit.most, answer.status, answer.raw)
		}
		limit.try(limit.most+1).refused(limit.status, limit.word)
		limit.try(limit.most*10).refused(limit.status, limit.word)
	}
	site.served()
}

func TestEachLimitOfAUserAtItAndUpToTenTimes(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 64)
	site.follow("news", "ann")
	for i, topic := range numbered("t", 2559) {
		if answer := site.put(followPath("ann", topic), nil); i < 255 {
			answer.ok(nil)
		} else {
			answer.refused(http.StatusConflict, "256")
		}
	}
	site.follow("news", "ann") // again takes no new place

	for i := range 640 {
		if device := site.dial().hello(using(testbed.Token("ann"))); i < 64 {
			device.sync("ann")
		} else {
			device.closedWith(closeTooMany)
		}
	}
	site.served()
}

func TestEachLimitOfAConnectionAtItJustOverAndAtTenTimes(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 64)
	frame := encode(subscription("news").with(doc{"ref": "1"}))
	for _, size := range []int{16<<10 + 1, 160 << 10} {
		ann := site.listen("ann")
		ann.write(frame + strings.Repeat(" ", 16<<10-len(frame)))
		ann.news().must(t, granted)
		ann.write(frame + strings.Repeat(" ", size-len(frame)))
		ann.closedWith(websocket.StatusMessageTooBig)
	}

	bob := site.listen("bob", numbered("p", 256)...)
	for chunk := range slices.Chunk(numbered("q", 2304), 900) {
		site.pass(time.Second) // stay within the rate of frames
		for _, pattern := range chunk {
			bob.ask(subscription(pattern)).must(t, overLimit)
		}
	}
	site.publish("q0000", "p0255")
	bob.hear("p0255")
	site.served()
}

// Not parallel: other tests could slow a flood down to the allowed rate.
func TestEachRateAtItJustOverAndAtTenTimes(t *testing.T) {
	site := newSiege(t, 64)
	for _, count := range []int{1000, 1001, 10_000} {
		ann := site.dial().hello(using(testbed.Token("ann")))
		for range count - 2 {
			_ = ann.conn.Write(t.Context(), websocket.MessageText, []byte(`{"type":"unsubscribe","pattern":"a"}`)) // the node may have closed it
		}
		_ = ann.conn.Write(t.Context(), websocket.MessageText, []byte(`{"type":"unsubscribe","pattern":"a","ref":"last"}`))
		if count == 1000 {
			ann.await("ok")
		} else {
			ann.closedWith(closeTooMany)
		}
	}

	for _, count := range []int{100, 101, 1000} {
		user, start, served := site.as(fmt.Sprint("user", count)), time.Now(), 0
		for range count {
			if answer := user.get("/v1/inbox"); answer.status == http.StatusOK {
				served++
			} else {
				answer.refused(http.StatusTooManyRequests, "100")
			}
		}
		if seconds := 1 + int(time.Since(start).Seconds()); served < 100 || served > 100*seconds {
			t.Errorf("%d of %d requests were served within %d s", served, count, seconds)
		}
	}
	site.served()
}
