package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-hub/belfry/internal/testbed"
)

// patience bounds a wait. It is long, since only a failing test reaches it.
const patience = 30 * time.Second

// A doc is a JSON object whose numbers keep their digits. Reading what is absent gives a zero value.
type doc map[string]any

func decode(raw []byte) doc {
	var d doc
	_ = unmarshal(raw, &d) // what is no object has no fields
	return d
}

func unmarshal(raw []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func encode(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(raw)
}

func (d doc) String() string { return encode(map[string]any(d)) }

func (d doc) with(more doc) doc {
	merged := maps.Clone(d)
	maps.Copy(merged, more)
	return merged
}

func (d doc) text(field string) string { text, _ := d[field].(string); return text }

func (d doc) doc(field string) doc { inner, _ := d[field].(map[string]any); return inner }

func (d doc) number(field string) float64 {
	digits, _ := d[field].(json.Number)
	number, _ := digits.Float64()
	return number
}

// time reads RFC 3339 in UTC, as answers must give it.
func (d doc) time(field string) time.Time {
	at, _ := time.Parse("2006-01-02T15:04:05Z", d.text(field))
	return at
}

func (d doc) docs(field string) []doc {
	items, _ := d[field].([]any)
	docs := make([]doc, len(items))
	for i, item := range items {
		docs[i], _ = item.(map[string]any)
	}
	return docs
}

// has reports whether d agrees with each field of want. A nil there stands for an absent field.
func (d doc) has(want doc) bool {
	for field, value := range decode([]byte(want.String())) {
		if !reflect.DeepEqual(d[field], value) {
			return false
		}
	}
	return true
}

func (d doc) must(t testing.TB, want doc) doc {
	t.Helper()
	if !d.has(want) {
		t.Fatalf("got %.1000s, want %.1000s", d, want)
	}
	return d
}

func pluck(docs []doc, field string) []string {
	var texts []string
	for _, d := range docs {
		texts = append(texts, d.text(field))
	}
	return texts
}

func titles(docs []doc) []string { return pluck(docs, "title") }

// numbered gives count names that sort in the order given.
func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s%04d", prefix, i)
	}
	return names
}

func mentions(text string, words ...string) bool {
	for _, word := range words {
		if !strings.Contains(strings.ToLower(text), strings.ToLower(word)) {
			return false
		}
	}
	return true
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %.1000s, want %.1000s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

// same requires exactly these texts in this order.
func same(t testing.TB, got []string, want ...string) {
	t.Helper()
	i := 0
	for i < len(got) && i < len(want) && got[i] == want[i] {
		i++
	}
	if i < len(got) || i < len(want) {
		t.Fatalf("got %d, want %d, alike up to %d; from there got %.300s, want %.300s",
			len(got), len(want), i, fmt.Sprintf("%q", got[i:]), fmt.Sprintf("%q", want[i:]))
	}
}

func eventually(t testing.TB, condition func() error) {
	t.Helper()
	check(t, testbed.Poll(condition))
}

// receive takes one value from a channel, or fails.
func receive[T any](t testing.TB, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		t.Fatalf("nothing came within %s", patience)
		panic("unreachable")
	}
}

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }
