package tuning

import (
	"slices"
	"strings"
)

// alphabetical returns the positions that sort the titles, and those that undo it.
func alphabetical(titles []string) (order, back []int) {
	for i := range titles {
		order = append(order, i)
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(strings.ToLower(titles[a]), strings.ToLower(titles[b])) })
	for i := range titles {
		back = append(back, slices.Index(order, i))
	}
	return order, back
}

func inOrder[T any](all []T, order []int) (ordered []T) {
	for _, i := range order {
		ordered = append(ordered, all[i])
	}
	return ordered
}

func (m *Measurements) reordered(order []int) *Measurements {
	other := *m
	other.settings, other.runs, other.candidates = inOrder(m.settings, order), nil, nil
	for _, r := range m.runs {
		r.configuration = inOrder(r.configuration, order)
		other.runs = append(other.runs, r)
	}
	for _, c := range m.candidates {
		other.candidates = append(other.candidates, inOrder(c, order))
	}
	return &other
}

func (a *Advice) reorder(order []int) {
	a.Settings = inOrder(a.Settings, order)
	for _, t := range []*Result{a.Best, a.Nearest} {
		if t != nil {
			t.Values = inOrder(t.Values, order)
		}
	}
	for i, s := range a.Next {
		a.Next[i].Values = inOrder(s.Values, order)
	}
}
