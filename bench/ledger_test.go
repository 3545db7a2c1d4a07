package main

import (
	"strings"
	"testing"
	"time"
)

func TestLedgerRefusesWrongDeliveries(t *testing.T) {
	l := newLedger(3, 2)
	_, first := l.issue(time.Now())
	_, second := l.issue(time.Now())
	_, distant := l.issue(time.Now().Add(time.Hour))
	if err := l.receive(0, []byte(first)); err != nil {
		t.Fatal(err)
	}
	for complaint, frame := range map[string]string{
		"twice":      first,
		"another's":  second,
		"early":      distant,
		"never sent": mark + "00000004",
	} {
		if err := l.receive(0, []byte(frame)); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("want %q, got %v", complaint, err)
		}
	}
	if l.missing() != 2 {
		t.Errorf("%d missing, want 2", l.missing())
	}
}

func TestLedgerCountsEveryCopyInEveryFrame(t *testing.T) {
	l := newBroadcastLedger(2, 2)
	_, first := l.issue(time.Now())
	_, second := l.issue(time.Now())
	for recipient, missing := range []int{2, 0} {
		if err := l.receive(recipient, []byte("["+first+","+second+"]")); err != nil || l.missing() != missing {
			t.Errorf("recipient %d: %d missing, want %d (%v)", recipient, l.missing(), missing, err)
		}
	}
	if len(first) != dataSize || len(unmarked) != dataSize {
		t.Errorf("payloads of %d and %d bytes, want %d", len(first), len(unmarked), dataSize)
	}
}
