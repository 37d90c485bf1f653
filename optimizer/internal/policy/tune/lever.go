package tune

import (
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/knob"
)

// lever is settings that change together. Its first option, which is not listed, leaves them as they are.
type lever []option

// option has what the diagnosis expects of it, as the logarithm of a gain.
type option struct {
	setting knob.Setting
	promise float64
}

// levers take a choice: the number of an option for each.
type levers []lever

// choiceIn has 0 for a lever of whose options the setting has none.
func (ls levers) choiceIn(setting knob.Setting) []int {
	choice := make([]int, len(ls))
	for i, l := range ls {
		choice[i] = 1 + slices.IndexFunc(l, func(o option) bool { return len(o.setting.Beyond(setting)) == 0 })
	}
	return choice
}

// apply returns the base with each lever as chosen. Our wait strategy stays, as it is Storm's own until it has values.
func (ls levers) apply(choice []int, base, owners knob.Setting) knob.Setting {
	setting, present := base, ls.choiceIn(base)
	for i, l := range ls {
		if choice[i] == present[i] {
			continue
		}
		if present[i] > 0 {
			old := l[present[i]-1].setting
			setting = setting.Only(func(key string) bool { return old[key] == "" || old[key] == knob.OurWait })
		}
		if choice[i] > 0 {
			setting = setting.With(l[choice[i]-1].setting)
		}
	}
	return setting.Beyond(owners)
}

func (ls levers) promise(choice []int) (sum float64) {
	for i, l := range ls {
		if choice[i] > 0 {
			sum += l[choice[i]-1].promise
		}
	}
	return sum
}

// place is where the learner sees the choice. Options are listed from the mildest on.
func (ls levers) place(choice []int) []float64 {
	x := make([]float64, len(ls))
	for i, l := range ls {
		if choice[i] > 0 {
			x[i] = 0.5 + 0.5*float64(choice[i])/float64(len(l))
		}
	}
	return x
}

// near lists the choices that differ from one in at most so many levers.
func (ls levers) near(center []int, reach int) [][]int {
	if len(ls) == 0 {
		return [][]int{nil}
	}
	last := len(ls) - 1
	var all [][]int
	for option := range len(ls[last]) + 1 {
		left := reach
		if option != center[last] {
			left--
		}
		if left < 0 {
			continue
		}
		for _, rest := range ls[:last].near(center, left) {
			all = append(all, append(slices.Clip(rest), option))
		}
	}
	return all
}
