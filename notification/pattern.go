package notification

import (
	"slices"
	"unicode/utf8"
)

// Match reports whether pattern matches text: * stands for any run of
// characters and ? for one. Text may be a pattern too, and then only a *
// covers a *. It takes at most len(pattern) × len(text) steps.
func Match(pattern, text string) bool {
	p, t := 0, 0
	star, resume := -1, 0 // after the last *, and where in text its run ends
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			p++
			star, resume = p, t
		case p < len(pattern) && pattern[p] == '?' && text[t] != '*':
			p, t = p+1, nextRune(text, t)
		case p < len(pattern) && pattern[p] == text[t]:
			p, t = p+1, t+1
		case star >= 0:
			resume = nextRune(text, resume)
			p, t = star, resume
		default:
			return false
		}
	}
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p == len(pattern)
}

func nextRune(text string, i int) int {
	_, size := utf8.DecodeRuneInString(text[i:])
	return i + size
}

// Granted reports whether one of grants allows a pattern or a topic.
func Granted(grants []string, pattern string) bool {
	return slices.ContainsFunc(grants, func(grant string) bool { return Match(grant, pattern) })
}
