// Package input tells faults in what the user gave from failures of the work, and reads times as people write them.
package input

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

type fault struct{ error }

func (f fault) Unwrap() error { return f.error }

// Bad marks an error as one in the arguments, or in a file that they name. Nil stays nil.
func Bad(err error) error {
	if err == nil {
		return nil
	}
	return fault{err}
}

// Badf words such an error.
func Badf(format string, args ...any) error { return Bad(fmt.Errorf(format, args...)) }

// IsBad says whether the error has that mark.
func IsBad(err error) bool { return errors.As(err, new(fault)) }

// Moment reads an age, a date in now's zone, or a time of day, which is the last such before now.
func Moment(flag, text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16)
	if err == nil && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, -int(days)), nil
	}
	for _, layout := range []string{
		time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
	} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		if t, err := time.Parse(layout, text); err == nil {
			t = time.Date(now.Year(), now.Month(), now.Day(), t.Hour(), t.Minute(), t.Second(), 0, now.Location())
			if t.After(now) {
				t = t.AddDate(0, 0, -1)
			}
			return t, nil
		}
	}
	return time.Time{}, Badf("%s is %q, and not an age such as 90m or 2d, or a time such as 03:00 or 2026-01-31",
		flag, text)
}
