package notification

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// expression is a second opinion on which topics a pattern matches.
func expression(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^` + strings.NewReplacer(`\*`, `.*`, `\?`, `.`).Replace(regexp.QuoteMeta(pattern)) + `$`)
}

// words returns every text of 1 to longest letters.
func words(letters string, longest int) []string {
	all := []string{""}
	for i := 0; len([]rune(all[i])) < longest; i++ {
		for _, letter := range letters {
			all = append(all, all[i]+string(letter))
		}
	}
	return all[1:]
}

// fill replaces each wildcard of pattern with letters that it stands for.
func fill(random *rand.Rand, pattern, letters string) string {
	var text []rune
	choices := []rune(letters)
	for _, r := range pattern {
		count, wild := map[rune]int{'*': random.IntN(4), '?': 1}[r]
		if !wild {
			text = append(text, r)
		}
		for range count {
			text = append(text, choices[random.IntN(len(choices))])
		}
	}
	return string(text)
}

func TestNoShortGrantAdmitsATopicThatItDoesNotMatch(t *testing.T) {
	patterns, topics := words("aé*?", 4), words("aé.", 5)
	matches := make([][]bool, len(patterns))
	for p, pattern := range patterns {
		oracle := expression(pattern)
		for _, topic := range topics {
			want := oracle.MatchString(topic)
			if matches[p] = append(matches[p], want); Match(pattern, topic) != want {
				t.Fatalf("Match(%q, %q) is %t", pattern, topic, !want)
			}
		}
	}
	for g, grant := range patterns {
		for p, pattern := range patterns {
			if !Granted([]string{grant}, pattern) {
				if g == p {
					t.Fatalf("%q does not grant itself", grant)
				}
				continue
			}
			for i, topic := range topics {
				if matches[p][i] && !matches[g][i] {
					t.Fatalf("the grant %q allows %q, which hears %q", grant, pattern, topic)
				}
			}
		}
	}
}

func TestNoLongGrantAdmitsATopicThatItDoesNotMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const rounds = 3000
	allowed := 0
	for range rounds {
		grant := fill(random, "****?****", "ab.é通*?")
		// Filling a ? with a * gives a pattern that is only just too wide.
		pattern := fill(random, grant, "ab.é通*?")
		if !Granted([]string{"other", grant}, pattern) {
			continue
		}
		allowed++
		oracle := expression(grant)
		for range 5 {
			if topic := fill(random, pattern, "ab.é通"); !oracle.MatchString(topic) {
				t.Fatalf("the grant %q allows %q, which hears %q", grant, pattern, topic)
			}
		}
	}
	if allowed < rounds/2 || allowed == rounds {
		t.Errorf("%d of %d patterns were allowed", allowed, rounds)
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("orders.*", "orders.?", "orders.7")
	f.Add("order_1.*", "order_1*", "order_12")
	f.Add("a?", "a*", "a")
	f.Add("*?é", "?*é", "通é")
	f.Add("*", "*a*a*a*a*a*a*a*a*b", strings.Repeat("a", MaxNameBytes))
	f.Add("(a|b)+", "^$", "\xc3")
	f.Fuzz(func(t *testing.T, grant, pattern, topic string) {
		heard := Match(pattern, topic)
		if CheckPattern(grant) != nil || CheckPattern(pattern) != nil || CheckTopic(topic) != nil {
			return
		}
		if heard != expression(pattern).MatchString(topic) {
			t.Fatalf("Match(%q, %q) is %t", pattern, topic, heard)
		}
		if heard && Granted([]string{grant}, pattern) && !expression(grant).MatchString(topic) {
			t.Fatalf("the grant %q allows %q, which hears %q", grant, pattern, topic)
		}
		if !Granted([]string{pattern}, pattern) {
			t.Fatalf("%q does not grant itself", pattern)
		}
	})
}
