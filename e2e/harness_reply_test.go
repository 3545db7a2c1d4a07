package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// A reply is an HTTP response, read whole.
type reply struct {
	t      *testing.T
	to     string
	status int
	header http.Header
	raw    []byte
}

func (r reply) differs(status int, want doc) error {
	if r.status != status || !decode(r.raw).has(want) {
		return fmt.Errorf("%.200s: got %d %.1000s, want %d %.1000s", r.to, r.status, r.raw, status, want)
	}
	return nil
}

// is requires the status and a body that has want, and returns the body.
func (r reply) is(status int, want doc) doc {
	r.t.Helper()
	check(r.t, r.differs(status, want))
	return decode(r.raw)
}

func (r reply) ok(want doc) doc { r.t.Helper(); return r.is(http.StatusOK, want) }

// refused requires an error with a code, and a message that holds every one of the words.
func (r reply) refused(status int, words ...string) {
	r.t.Helper()
	problem := decode(r.raw).doc("error")
	if r.status != status || problem.text("code") == "" || problem.text("message") == "" || !mentions(problem.text("message"), words...) {
		r.t.Errorf("%.200s: got %d %.500s, want %d and an error that mentions %q", r.to, r.status, r.raw, status, words)
	}
}

// invalid requires a 400 that names the field, or a part of it, and mentions the words.
func (r reply) invalid(field string, words ...string) {
	r.t.Helper()
	r.refused(http.StatusBadRequest, append(words, field)...)
	if named := decode(r.raw).doc("error").text("field"); !strings.Contains(named, field) {
		r.t.Errorf("%.200s: got %.500s, want the field %q", r.to, r.raw, field)
	}
}

// denied requires any 4xx whose message holds the word.
func (r reply) denied(word string) {
	r.t.Helper()
	equal(r.t, r.status/100, 4)
	r.refused(r.status, word)
}
