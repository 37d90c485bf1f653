package lab

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var troubleLine = regexp.MustCompile(`(?m)^\S+ (ERROR .*|.*(leadership|Stormvane:|Stormvane optimizer: level=[WE]).*)$`)

// Troubles says which daemons have ended, and quotes the last errors of each, for where a failed test's logs cannot be had.
func (l *Lab) Troubles() string {
	const mostLines = 5
	var text strings.Builder
	for _, d := range slices.Concat([]*daemon{l.nimbus}, l.supervisors, l.others) {
		if d == nil {
			continue
		}
		if !d.alive() {
			fmt.Fprintf(&text, "%s has ended\n", d.name)
		}
		lines := troubleLine.FindAllString(l.Log(d.name), -1)
		for _, line := range lines[max(0, len(lines)-mostLines):] {
			fmt.Fprintf(&text, "%s: %.200s\n", d.name, line)
		}
	}
	return text.String()
}
