package settings

import (
	"slices"
	"strings"
)

// nearest is the candidate that takes the fewest edits to reach from key.
func nearest(key string, candidates []string) string {
	const longestCompared = 100
	key = strings.ToLower(key[:min(len(key), longestCompared)])
	return slices.MinFunc(candidates, func(a, b string) int { return editDistance(key, a) - editDistance(key, b) })
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
