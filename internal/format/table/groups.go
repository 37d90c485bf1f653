package table

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/format/input"
)

// group is the rows of one series, in a table that has several below each other.
type group struct {
	name string
	rows []int
}

func (t *Table) rowsOf(groups []group) (rows []Row) {
	if len(groups[0].rows) == len(t.Rows) {
		return t.Rows
	}
	for _, g := range groups {
		for _, i := range g.rows {
			rows = append(rows, t.Rows[i])
		}
	}
	return rows
}

// groups is a single one without a name, unless some of the unused columns tell series apart.
func (t *Table) groups(times []time.Time, used []int) (groups []group) {
	byTime := make([]int, len(times))
	for i := range byTime {
		byTime[i] = i
	}
	slices.SortStableFunc(byTime, func(a, b int) int { return times[a].Compare(times[b]) })
	columns := t.columnsWhere(func(c int) bool { return !slices.Contains(used, c) && t.namesSeries(c, times, byTime) })
	positions := map[string]int{}
	for i, row := range t.Rows {
		var labels []string
		for _, column := range columns {
			labels = append(labels, row.Cells[column])
		}
		name := strings.Join(labels, " ")
		if _, known := positions[name]; !known {
			positions[name], groups = len(groups), append(groups, group{name: name})
		}
		groups[positions[name]].rows = append(groups[positions[name]].rows, i)
	}
	return groups
}

// namesSeries tells a column of hosts from one of remarks or weekdays by how its words take turns over time.
func (t *Table) namesSeries(column int, times []time.Time, byTime []int) bool {
	cells, isTitled := t.cells(column), seriesTitle.MatchString(t.title(column))
	if !isTitled && weekday.MatchString(cells[0]) {
		return false
	}
	words, turns, blocks, shared := map[string]bool{cells[0]: true}, 0, 1, 0
	for i := 1; i < len(cells); i++ {
		if words[cells[i]] = true; cells[i] != cells[i-1] {
			blocks++
		}
		if a, b := byTime[i-1], byTime[i]; cells[a] != cells[b] && cells[a] != "" && cells[b] != "" {
			if turns++; times[a].Equal(times[b]) {
				shared++
			}
		}
	}
	// A second measurement changes from row to row too, so for numbers that alone says nothing.
	alternate := 3*turns >= 2*len(cells) && !slices.ContainsFunc(cells, isQuantity)
	overlap := turns >= len(words) && (shared > 1 || blocks == len(words) || alternate)
	return 2*len(words) <= len(cells) && (isTitled || overlap)
}

// matches takes the whole name, or one of its labels, with or without the label's key.
func (g group) matches(wanted string) bool {
	return slices.ContainsFunc(strings.Fields(g.name), func(label string) bool {
		return label == wanted || strings.HasSuffix(label, "="+wanted)
	})
}

func (t *Table) chooseGroups(all []group, o TraceOptions) ([]group, error) {
	chosen := all
	if exact := slices.IndexFunc(all, func(g group) bool { return g.name == o.Series }); o.Series != "" && exact >= 0 {
		chosen = all[exact : exact+1]
	} else if o.Series != "" {
		chosen = slices.DeleteFunc(slices.Clone(all), func(g group) bool { return !g.matches(o.Series) })
	}
	switch {
	case len(chosen) == 0 && len(all) == 1 && all[0].name == "":
		return nil, input.Badf("%s has no column that names series: leave out --series, or choose with --column", t.name)
	case len(chosen) == 0:
		return nil, input.Badf("%s has no series %q: --series chooses among %s", t.name, o.Series, namesOf(all))
	case len(chosen) > 1 && !o.Sum:
		return nil, input.Badf("%s:%d: a second series starts, of %d: --series chooses among %s, and --sum adds them up",
			t.name, t.Rows[chosen[1].rows[0]].Line, len(chosen), namesOf(chosen))
	}
	return chosen, nil
}

func namesOf(groups []group) string {
	var names []string
	for _, g := range groups {
		names = append(names, fmt.Sprintf("%.200q", g.name))
	}
	return firstFew(names)
}
