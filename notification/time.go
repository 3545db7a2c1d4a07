package notification

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Duration is a time.Duration that is written and read as Belfry spells it.
type Duration time.Duration

// MarshalText writes the duration as in 1h30m0s.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText reads what ParseDuration does.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

var (
	number = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	days   = regexp.MustCompile(`^(\d+\.?\d*)d(.*)$`)

	errTooFar = errors.New("is more than 5 years ahead")
)

// ParseDuration reads a number of seconds, or text such as 250ms, 1h30m or 2d,
// from zero to MaxAhead.
func ParseDuration(text string) (time.Duration, error) {
	var seconds float64
	rest := strings.TrimSpace(text)
	if number.MatchString(rest) {
		seconds, _ = strconv.ParseFloat(rest, 64) // out of range gives ±Inf
		rest = "0"
	} else if rest = joinUnits(rest); days.MatchString(rest) {
		parts := days.FindStringSubmatch(rest)
		count, _ := strconv.ParseFloat(parts[1], 64)
		seconds, rest = count*24*60*60, "0s"+parts[2]
	}
	part, err := time.ParseDuration(rest)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%s is not a duration such as 30m (the units are ms, s, m, h and d)", Quote(text))
	case seconds < 0 || part < 0:
		return 0, fmt.Errorf("%s is negative", Quote(text))
	case seconds+part.Seconds() > MaxAhead.Seconds():
		return 0, fmt.Errorf("%s %w", Quote(text), errTooFar)
	}
	return time.Duration(math.Round(seconds*1e9)) + part, nil
}

var spaceByUnit = regexp.MustCompile(`([a-z]) +(\d)|(\d) +([a-z])`)

// joinUnits turns "1h 30 m" into "1h30m", and leaves "1 30m" to be refused.
func joinUnits(text string) string {
	for range 2 { // a one-digit number stands in two matches
		text = spaceByUnit.ReplaceAllString(text, "$1$2$3$4")
	}
	return text
}

// ParseTime reads RFC 3339, where a space may stand for the T, or Unix seconds.
func ParseTime(text string) (time.Time, error) {
	spelled := strings.ToUpper(strings.TrimSpace(text))
	if number.MatchString(spelled) {
		seconds, _ := strconv.ParseFloat(spelled, 64)
		if seconds < 0 || seconds >= 1e11 {
			return time.Time{}, fmt.Errorf("%s is not a time in Unix seconds; is it in milliseconds?", Quote(text))
		}
		return time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC(), nil
	}
	spelled = strings.Replace(spelled, " ", "T", 1)
	for _, offset := range []string{"Z07:00", "Z0700", "Z07", " Z07:00", " Z0700"} {
		if t, err := time.Parse("2006-01-02T15:04:05"+offset, spelled); err == nil {
			return notBefore1970(t), nil
		}
	}
	for _, local := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if _, err := time.Parse(local, spelled); err == nil {
			return time.Time{}, fmt.Errorf("%s has no offset, so it is ambiguous; write it as in 2027-03-14T09:00:00Z", Quote(text))
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a time such as 2027-03-14T09:00:00Z, or Unix seconds", Quote(text))
}

// notBefore1970 keeps a time long past apart from the zero time, which means none.
func notBefore1970(t time.Time) time.Time {
	if t.Unix() < 0 {
		return time.Unix(0, 0).UTC()
	}
	return t.UTC()
}

// AppendTime appends t as answers and events give it: RFC 3339 in UTC, to the millisecond.
func AppendTime(b []byte, t time.Time) []byte {
	b = t.UTC().Truncate(time.Second).AppendFormat(b, time.RFC3339)
	ms := t.Nanosecond() / 1e6
	if ms == 0 {
		return b
	}
	return append(b[:len(b)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}
