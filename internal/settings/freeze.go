package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // A container may have no zones.
)

// Freeze is the weekly times in which no policy starts an action.
type Freeze []window

type window struct {
	text string
	// days is when it begins. From and to are minutes of the day, and it runs into the next day unless to is later.
	days     [7]bool
	from, to int
	zone     *time.Location
}

var (
	windowPattern = regexp.MustCompile(`^(?:([A-Za-z]{3})(?:-([A-Za-z]{3}))?(?: +|$))?(?:(\d\d?):(\d\d) *- *(\d\d?):(\d\d)(?: +|$))?([\w/+-]*)$`)
	weekdays      = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
	errWindow     = errors.New(`is not a list of times such as "Mon-Fri 09:00-17:00 Europe/Athens", "22:00-02:00" or "Sat-Sun"`)
)

// unreadableFreeze stands in a snapshot for an owner's restraint that has a bad value. It is no list of times.
const unreadableFreeze = "until mended"

// untilMended covers all times.
var untilMended = Freeze{{text: unreadableFreeze, days: [7]bool{true, true, true, true, true, true, true}, zone: time.UTC}}

// ParseFreeze reads a list, or text with commas. Times without a zone are in UTC. With an error, the freeze never ends.
func ParseFreeze(value string) (freeze Freeze, err error) {
	var list []string
	if names(&list)(value) != nil {
		return untilMended, errWindow
	}
	for _, text := range list {
		w, ok := parseWindow(text)
		if !ok {
			return untilMended, errWindow
		}
		freeze = append(freeze, w)
	}
	return freeze, nil
}

func parseWindow(text string) (w window, ok bool) {
	const day = 24 * 60
	m := windowPattern.FindStringSubmatch(text)
	if m == nil || m[1]+m[3] == "" {
		return w, false
	}
	first, last := 0, len(weekdays)-1
	if m[1] != "" {
		first = slices.Index(weekdays, strings.ToLower(m[1]))
		if last = first; m[2] != "" {
			last = slices.Index(weekdays, strings.ToLower(m[2]))
		}
	}
	minutes := func(hours, minutes string) int {
		h, _ := strconv.Atoi(hours)
		if m, _ := strconv.Atoi(minutes); m < 60 {
			return 60*h + m
		}
		return day + 1
	}
	zone, err := time.LoadLocation(m[7])
	w = window{text: text, from: minutes(m[3], m[4]), to: minutes(m[5], m[6]), zone: zone}
	if err != nil || first < 0 || last < 0 || w.from >= day || w.to > day {
		return w, false
	}
	for i := range (last-first+7)%7 + 1 {
		w.days[(first+i)%7] = true
	}
	return w, true
}

// Covering is the window that holds the time, as it was written, or empty.
func (f Freeze) Covering(t time.Time) string {
	for _, w := range f {
		local := t.In(w.zone)
		day, minute := local.Weekday(), 60*local.Hour()+local.Minute()
		overnight := w.to <= w.from
		if w.days[day] && minute >= w.from && (overnight || minute < w.to) || overnight && w.days[(day+6)%7] && minute < w.to {
			return w.text
		}
	}
	return ""
}

// Refusal says which window an action would have to wait for, or is empty.
func (f Freeze) Refusal(t time.Time) string {
	switch window := f.Covering(t); window {
	case "":
		return ""
	case unreadableFreeze:
		return "It waits until a setting that holds actions back is mended: `stormvane status` names it."
	default:
		return fmt.Sprintf("It waits for the freeze window %q to end.", window)
	}
}

func freeze(into *Freeze) reader {
	return func(value string) (err error) {
		*into, err = ParseFreeze(value)
		return err
	}
}

func freezeText(into *string) reader {
	return func(value string) error {
		_, err := ParseFreeze(value)
		if err == nil {
			*into = value
		}
		return err
	}
}
