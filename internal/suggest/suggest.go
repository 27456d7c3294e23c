// Package suggest finds what a misspelt name probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const longestName = 64

// Nearest returns a clause such as `; did you mean "feed"?`, or "" when no known name is close.
func Nearest(name string, known []string) string {
	best, bestDistance := "", min(len(name), max(2, len(name)/3)+1)
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		if max(len(name), len(candidate)) > longestName {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// Unknown is the error for a name outside a short list: it offers the nearest name, or else all of them.
func Unknown(kind, name string, known []string) error {
	hint := Nearest(name, known)
	if hint == "" && len(known) > 0 {
		hint = "; choose from " + strings.Join(slices.Sorted(slices.Values(known)), ", ")
	}
	return fmt.Errorf("unknown %s %q%s", kind, name, hint)
}
