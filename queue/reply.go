package queue

import "strconv"

// A reply is what a script or command returned. Reading it as what it isn't,
// as for a nil, gives the zero value.
type reply struct{ value any }

func (r reply) text() string {
	text, _ := r.value.(string)
	return text
}

// number reads an integer, or text that spells one.
func (r reply) number() int64 {
	if n, ok := r.value.(int64); ok {
		return n
	}
	return atoi(r.text())
}

func (r reply) int() int     { return int(r.number()) }
func (r reply) ticks() Ticks { return Ticks(r.number()) }
func (r reply) bool() bool   { return r.number() != 0 }

// at returns an array's element.
func (r reply) at(i int) reply {
	if items, _ := r.value.([]any); i < len(items) {
		return reply{items[i]}
	}
	return reply{}
}

// texts returns an array's elements from an index on.
func (r reply) texts(from int) []string {
	items, _ := r.value.([]any)
	texts := make([]string, 0, max(len(items)-from, 0))
	for i := from; i < len(items); i++ {
		texts = append(texts, reply{items[i]}.text())
	}
	return texts
}

// atoi reads a stored number; what is absent is 0.
func atoi(text string) int64 {
	if text == "" {
		return 0
	}
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
