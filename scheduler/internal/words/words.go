// Package words phrases the counts and lists that reasons are made of.
package words

import (
	"fmt"
	"strings"
)

// Count gives "1 worker" or "3 workers".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some lists the first few items and counts the rest, so that a status stays one line on any cluster.
func Some(items []string) string {
	const shown = 3
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
