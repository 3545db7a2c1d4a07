package ledger

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A defect is a change to Belfry's source, and what the ledger must make of it.
//
// One build holds them all, and BELFRY_PREFIX switches one on: BROKEN in the
// code stands for that condition. The anchor must occur once in its file. Go
// goes after the anchor's line; Lua goes at the end of the file, and replaces
// what the anchor defines.
type defect struct {
	name, file, anchor, code string
	want                     finding
}

var defects = []defect{
	{"drops", "queue/lua/lib/append.lua", "local function append(priority, id,", `if BROKEN then
		local sound = append
		append = function(priority, id, ...) if id % 13 ~= 0 then return sound(priority, id, ...) end end
	end`, missing},
	{"trims-too-soon", "queue/lua/lib/inbox.lua", "local META,", `if BROKEN then INBOX_MAX = 1 end`, missing},
	{"hides-gaps", "hub/events.go", "func gapEvent(", `if BROKEN { return []byte("{}") }`, missing},
	{"ignores-cursors", "hub/conn.go", "func (h *Hub) Connect(", `if BROKEN { cursor = "" }`, repeated},
	{"reverses", "queue/deliver.go", ") Deliver(ctx context.Context, ns []", `if BROKEN { ns = reversed(ns) }`, disordered},
	{"hurries", "queue/lua/lib/batch.lua", "local function next_batch(", `if BROKEN then now = now + 100000 end`, early},
	{"ignores-cancel", "queue/lua/lib/schedules.lua", "local function finish(tasks, state)", `if BROKEN then
		local sound = finish
		finish = function(tasks, state) if state ~= 'cancelled' then sound(tasks, state) end end
	end`, revived},
	{"drops-lapsed-jobs", "queue/lua/lib/work.lua", "local function give_back(receipt,", `if BROKEN then
		give_back = function(receipt) redis.call('ZREM', LEASES, receipt) discard({ string.match(receipt, '^%d+') }) end
	end`, jobMissing},
	{"forgets-job-ids", "queue/lua/lib/seen.lua", "local function was_seen(", `if BROKEN then was_seen = function() end end`, jobShared},
	{"stays-deaf", "queue/relink.go", "func (c *linkConn) run(", `if BROKEN { defer func(done <-chan struct{}) { <-done }(ctx.Done()) }`, slow},
	{"leaks", "hub/conn.go", "func (h *Hub) dismiss(", `if BROKEN { go func() { select {} }() }`, leaked},
}

// helpers is added to each package with a defect in Go.
const helpers = `package %s

import ("os"; "slices")

func broken(prefix string) bool { return os.Getenv("BELFRY_PREFIX") == prefix }
func reversed[T any](s []T) []T { s = slices.Clone(s); slices.Reverse(s); return s }
`

func TestLedgerFailsOnBrokenBuilds(t *testing.T) {
	t.Parallel()
	broken := buildBroken(t)
	for _, d := range defects {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := newPlan(standalone)
			p.program, p.env["BELFRY_PREFIX"] = broken, d.name
			p.minNotifications, p.batch, p.inboxMax = 600, 60, 4
			switch d.want {
			case slow:
				p.faults, p.recovery = []fault{linkCut}, time.Second
			case leaked:
				p.patience = time.Second
			}
			verdict := p.carryOut(t).verdict
			if t.Log("\n", verdict); len(verdict.breaches[d.want]) == 0 {
				t.Errorf("the ledger found nothing %s", d.want)
			}
		})
	}
}

// buildBroken compiles the defects in through an overlay, so that the source stays as it is.
func buildBroken(t *testing.T) string {
	root, err := filepath.Abs("../..")
	check(t, err)
	sources := map[string]string{}
	for _, d := range defects {
		file := filepath.Join(root, d.file)
		if sources[file] == "" {
			text, err := os.ReadFile(file)
			check(t, err)
			sources[file] = string(text)
		}
		if sources[file] = d.insert(t, sources[file]); strings.HasSuffix(file, ".go") {
			sources[filepath.Join(filepath.Dir(file), "broken.go")] = fmt.Sprintf(helpers, filepath.Dir(d.file))
		}
	}

	dir := t.TempDir()
	save := func(name string, content []byte) string {
		check(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		return filepath.Join(dir, name)
	}
	replace := map[string]string{}
	for file, source := range sources {
		replace[file] = save(fmt.Sprint(len(replace)), []byte(source))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	check(t, err)
	program := filepath.Join(dir, "belfry")
	build := exec.Command("go", "build", "-overlay", save("overlay.json", overlay), "-o", program, root+"/cmd/belfry")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("the defects no longer fit the source: %v\n%s", err, output)
	}
	return program
}

func (d defect) insert(t *testing.T, source string) string {
	if n := strings.Count(source, d.anchor); n != 1 {
		t.Fatalf("%s has %q %d times, not once: give the defect %s a new anchor", d.file, d.anchor, n, d.name)
	}
	if strings.HasSuffix(d.file, ".lua") {
		return source + "\n" + strings.Replace(d.code, "BROKEN", fmt.Sprintf("string.find(KEYS[1], '%s:', 1, true) == 1", d.name), 1) + "\n"
	}
	before, after, _ := strings.Cut(source, d.anchor)
	code := strings.Replace(d.code, "BROKEN", fmt.Sprintf("broken(%q)", d.name), 1)
	return before + d.anchor + strings.Replace(after, "\n", "\n"+code+"\n", 1)
}
