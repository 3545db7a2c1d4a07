package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/belfry-hub/belfry/internal/testbed"
)

var fixtureToWrite = flag.String("write-fixture", "", "a new file for TestMakeFixture to keep its dump in")

// A fixture is what one release left in Redis, and in the hands of its clients and workers.
type fixture struct {
	Made     time.Time         `json:"made"`
	Held     map[string]string `json:"held"`     // cursors, a receipt and a schedule's name
	Commands [][]string        `json:"commands"` // they rebuild the keys, on any Redis
}

var fixtureSettings = settings{"BELFRY_PREFIX": "belfry", "BELFRY_INBOX_MAX": "8"}

const oddUser = "{a}:*/é"

// TestMakeFixture makes one as `make fixture` does, and opens it.
func TestMakeFixture(t *testing.T) {
	t.Parallel()
	app := newReceiver(t, acceptAll)
	site := newSiteOn(t, ownRedis(t, testbed.RedisOptions{}), fixtureSettings, allowing(app))
	f := fixture{Held: map[string]string{}}
	site.fillInboxes(f.Held)
	site.fillSchedulesAndQueues(f.Held, app)
	check(t, site.Stop())
	site.push(doc{"user": "pushed", "title": "waits in the intake"})
	f.Made = time.Now().UTC()
	for _, key := range site.keys() {
		f.Commands = append(f.Commands, site.dump(key)...)
	}
	f.open(t)
	if *fixtureToWrite != "" {
		text, err := json.MarshalIndent(f, "", "\t")
		check(t, err)
		file, err := os.OpenFile(*fixtureToWrite, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) // an old one is never replaced
		check(t, err)
		_, err = fmt.Fprintf(file, "%s\n", text)
		check(t, errors.Join(err, file.Close()))
	}
}

func (s *site) fillInboxes(held map[string]string) {
	s.t.Helper()
	add := func(title string, fields doc) {
		s.notify(doc{"user": "ann", "id": title, "title": title}.with(fields))
	}
	held["empty"] = s.connect("ann").cursor()
	add("acked", nil)
	ann := s.connect("ann")
	ann.ack(ann.cursor())
	add("low", doc{"priority": "low"})
	add("read", nil)
	add("removed", nil)
	add("snoozed", nil)
	add("replaced", doc{"key": "k"})
	add("keyed", doc{"key": "k"})
	add("expiring", doc{"ttl": "2h"})
	add("falls back", fallback("2h"))
	add("high", doc{"priority": "high", "body": "<é>\n", "kind": "a.b", "url": "/7", "data": json.RawMessage(`[9007199254740993]`)})
	s.change("ann", "read", only("read"))
	s.change("ann", "remove", only("removed"))
	s.change("ann", "snooze", snooze("2h", "snoozed"))
	held["mid-replay"] = s.connect("ann").replay[1].text("cursor")
	held["synced"] = s.connect("ann").cursor()

	held["trimmed"] = s.connect(oddUser).cursor()
	s.send(oddUser, numbered("n", 10)...)
	s.follow("news", "bob")
	s.as("cat", "news").put("/v1/inbox/follows/news", nil).ok(nil)
	s.notify(doc{"topic": "news", "title": "copy", "id": "source"})
	s.awaitDoc(userPath("bob"), doc{"unread": 1})
	s.awaitDoc(userPath("cat"), doc{"unread": 1})
	s.post(userPath("eve")+"/revoke", nil).ok(nil)
}

func (s *site) fillSchedulesAndQueues(held map[string]string, app *receiver) {
	s.t.Helper()
	held["schedule"] = s.notify(doc{"user": "dan", "id": "delayed", "title": "delayed", "delay": "2h"}).text("schedule")
	s.with("Idempotency-Key", "put").schedule("named", doc{"users": []string{"dan"}, "title": "named", "delay": "3h"})
	s.schedule("every", doc{"queue": "reports", "title": "report", "cron": "@every 4h"})
	s.schedule("leap day", doc{"topic": "calendar", "title": "leap", "cron": "0 9 29 2 *", "timezone": "America/New_York"})
	s.schedule("cancelled", doc{"user": "dan", "title": "cancelled", "delay": "2h"})
	s.delete(schedulePath("cancelled")).ok(cancelled)
	s.schedule("fired", doc{"user": "dan", "title": "fired", "delay": "1ms"})
	s.awaitDoc(userPath("dan"), doc{"unread": 1})

	mail := s.queue("mail")
	mail.configure(doc{"max_attempts": 1})
	mail.add("dead")
	mail.settle("retry", receipts(mail.take("dead", "1m")).with(doc{"reason": "no mailbox"}))
	mail.configure(doc{"max_attempts": 3})
	mail.add("retried", "leased", "again")
	mail.settle("retry", receipts(mail.take("retried", "1m")).with(doc{"delay": "2h"}))
	held["receipt"] = mail.take("leased", "2h").text("receipt")
	mail.settle("retry", receipts(mail.take("again", "1m")).with(doc{"delay": 0}))
	mail.batch(doc{"queue": "mail", "title": "low", "priority": "low"}, doc{"queue": "mail", "title": "expiring", "ttl": "2h"},
		doc{"queue": "mail", "title": "high", "priority": "high", "id": "job"})
	s.queue("hooked").configure(doc{"webhook": app.webhook().with(doc{"concurrency": 2})}) // it gets no job

	s.push("invalid")
	eventually(s.t, func() error { return s.redis.LIndex(s.t.Context(), "belfry:intake:rejected", 0).Err() })
}

// dump returns the commands that rebuild a key.
func (s *site) dump(key string) (commands [][]string) {
	s.t.Helper()
	ctx := s.t.Context()
	switch kind := s.redis.Type(ctx, key).Val(); kind {
	case "none":
	case "string":
		commands = append(commands, []string{"SET", key, s.redis.Get(ctx, key).Val()})
	case "list":
		commands = append(commands, append([]string{"RPUSH", key}, s.redis.LRange(ctx, key, 0, -1).Val()...))
	case "set":
		commands = append(commands, append([]string{"SADD", key}, s.redis.SMembers(ctx, key).Val()...))
	case "hash":
		command, fields := []string{"HSET", key}, s.redis.HGetAll(ctx, key).Val()
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			command = append(command, field, fields[field])
		}
		commands = append(commands, command)
	case "zset":
		command := []string{"ZADD", key}
		for _, z := range s.redis.ZRangeWithScores(ctx, key, 0, -1).Val() {
			command = append(command, strconv.FormatFloat(z.Score, 'f', -1, 64), z.Member.(string))
		}
		commands = append(commands, command)
	default:
		s.t.Fatalf("%s is a %s", key, kind)
	}
	if expiry := s.redis.PExpireTime(ctx, key).Val(); expiry > 0 {
		commands = append(commands, []string{"PEXPIREAT", key, fmt.Sprint(expiry.Milliseconds())})
	}
	for _, command := range commands {
		equal(s.t, utf8.ValidString(strings.Join(command, " ")), true)
	}
	return commands
}
