package install

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/stormvane/stormvane/internal/install/stormyaml"
)

// diffOf has no context, because the lines around an edit may hold passwords.
func diffOf(before, after *stormyaml.File) string {
	old := before.Text()
	diff, _ := udiff.ToUnifiedDiff(before.Path, after.Path, old, udiff.Lines(old, after.Text()), 0) // Its edits fit.
	if len(diff.Hunks) == 0 {
		return ""
	}
	// The library's own text gives a side without lines the header of one line.
	var text strings.Builder
	fmt.Fprintf(&text, "--- %s\n+++ %s\n", diff.From, diff.To)
	for _, hunk := range diff.Hunks {
		var removed, added []string
		for _, line := range hunk.Lines {
			if line.Kind == udiff.Delete {
				removed = append(removed, "-"+line.Content)
			} else {
				added = append(added, "+"+line.Content)
			}
		}
		fmt.Fprintf(&text, "@@ -%s +%s @@\n", lineRange(hunk.FromLine, len(removed)), lineRange(hunk.ToLine, len(added)))
		text.WriteString(strings.Join(removed, "") + strings.Join(added, ""))
	}
	return text.String()
}

// lineRange names an empty range by the line before it.
func lineRange(first, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", first-1)
	case 1:
		return fmt.Sprint(first)
	default:
		return fmt.Sprintf("%d,%d", first, count)
	}
}
