package notification

import (
	"strings"
	"testing"
)

func TestBadRuleNamesItsFieldAndWhatItMayBe(t *testing.T) {
	for spec, want := range map[string]string{
		"60 * * * *":     `"60" is not a minute`,
		"0 9-25 * * *":   `"9-25" is not an hour`,
		"0 0 L * *":      `"l" is not a day of the month`,
		"0 0 1 13 *":     `"13" is not a month`,
		"0 9 * * monday": `"monday" is not a day of the week (0-7, sun-sat)`,
		"@triggered":     "@daily",
		"@nightly":       "@daily",
	} {
		if _, err := ParseRule(spec, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", spec, err, want)
		}
	}
	if _, err := ParseRule("0 9 * * 7", ""); err != nil {
		t.Error(err)
	}
}
