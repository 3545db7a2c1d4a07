package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWorkGivesTheJobOnStandardInputOnly(t *testing.T) {
	sh, queue := newShell(t)
	const title = "$(echo x); `echo y` {} %s"
	sh.run("send", "--queue", queue, "--title", title, "--data=9007199254740993")
	out := sh.run("work", queue, "--until-empty", "--", "sh", "-c", `cat; echo "arguments: $*." >&2`, "sh", "--json", "a,b", "{}").says("arguments: --json a,b {}.")
	equal(t, [][]string{out.column("title"), out.column("data"), out.column("attempt")}, [][]string{{title}, {"9007199254740993"}, {"1"}})
	sh.run("queues", queue).says(queue + " 0 0 0 0")
}

func TestAFailedJobKeepsItsReasonAndCanBeRedriven(t *testing.T) {
	sh, queue := newShell(t)
	sh.run("queues", "put", queue, "--max-attempts=2")
	sh.run("send", "--queue", queue, "--title=a")
	work := []string{"work", queue, "--until-empty", "--backoff=0"}
	sh.run(append(work, "--", "sh", "-c", "echo first >&2; echo no ink >&2; exit 3")...).says("attempt 1", "attempt 2")
	equal(t, sh.run("queues", "dead", queue, "--json").column("reason"), []string{"exit status 3: no ink"})
	sh.run("queues", "redrive", queue).says("1 job redriven")
	sh.run(append(work, "--timeout=50ms", "--", "sleep", "600")...)
	sh.run("queues", "dead", queue).says("it took more than 50ms")
	sh.run("queues", "drop-dead", queue).says("1 job dropped")
}

func TestACommandThatCannotStartStopsTheWorker(t *testing.T) {
	sh, queue := newShell(t)
	script := filepath.Join(t.TempDir(), "script")
	equal(t, os.WriteFile(script, []byte("echo no first line"), 0o700), nil)
	sh.run("send", "--queue", queue, "--title=a")
	sh.exits(2, "work", queue, "--", script).says("can't be started")
	equal(t, sh.run("queues", queue, "--json").column("dead"), []string{"0"})
}

func TestSigtermFinishesAJobOrGivesItBack(t *testing.T) {
	sh, queue := newShell(t)
	gate := filepath.Join(t.TempDir(), "gate")
	equal(t, syscall.Mkfifo(gate, 0o600), nil)
	command := []string{"--", "sh", "-c", `echo started; read line < "$0"`, gate}
	sh.run("send", "--queue", queue, "--title=a")

	equal(t, sh.start("started", append([]string{"work", queue, "--grace=0"}, command...)...).Stop(), nil)
	sh.run("queues", queue).says(queue + " 1 0 0 0")

	worker := sh.start("started", append([]string{"work", queue}, command...)...)
	worker.Terminate()
	must(worker.Await("stopping"))
	opened := must(os.OpenFile(gate, os.O_RDWR, 0))
	defer opened.Close()
	must(fmt.Fprintln(opened))
	equal(t, worker.Wait(), nil)
	sh.run("queues", queue).says(queue + " 0 0 0 0")
}
