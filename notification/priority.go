package notification

import (
	"fmt"
	"strings"
)

// Priority orders replay and claims. The values index arrays and are stored.
type Priority int

// The priorities, most urgent first.
const (
	High Priority = iota
	Normal
	Low
	Priorities = 3 // how many there are
)

var priorityNames = [Priorities]string{"high", "normal", "low"}

func (p Priority) String() string { return priorityNames[p] }

// MarshalText returns the priority's name.
func (p Priority) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a priority's name in any letter case.
func (p *Priority) UnmarshalText(text []byte) error {
	for i, name := range priorityNames {
		if strings.EqualFold(strings.TrimSpace(string(text)), name) {
			*p = Priority(i)
			return nil
		}
	}
	return fmt.Errorf("%s is not high, normal or low", Quote(string(text)))
}
