package main

import (
	"regexp"
	"time"
)

// exactTime is how the optimizer puts a time into a sentence, as it does not know where its reader is.
var exactTime = regexp.MustCompile(`\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)`)

// when is a time as it stands in a sentence, by the local clock.
func when(t time.Time) string {
	t, now := t.Local(), time.Now()
	switch {
	case t.Year() != now.Year():
		return t.Format("15:04 on 2 Jan 2006")
	case t.YearDay() != now.YearDay():
		return t.Format("15:04 on 2 Jan")
	default:
		return t.Format(time.TimeOnly)
	}
}

func withLocalTimes(sentence string) string {
	return exactTime.ReplaceAllStringFunc(sentence, func(exact string) string {
		t, err := time.Parse(time.RFC3339, exact)
		if err != nil {
			return exact
		}
		return when(t)
	})
}

func age(secs float64) string {
	return time.Duration(secs * float64(time.Second)).Round(time.Second).String()
}
