package sim

import (
	"context"
	"slices"
)

// Entry is something that happened at a step, in the model's words.
type Entry struct {
	Step int    `json:"step"`
	Text string `json:"text"`
}

// Log gives the entries that the model's [log] still holds, the earliest first.
func (r *Run) Log(ctx context.Context) ([]Entry, error) {
	entries := []Entry{}
	if r.model == nil || r.model.Log().Entries == "" {
		return entries, nil
	}
	array, err := r.Read(ctx, r.model.Log().Entries)
	if err != nil {
		return nil, err
	}
	numbers, err := array.Numbers()
	for entry := range slices.Chunk(numbers, 4) {
		if lines := r.model.Log().Lines; entry[0] > 0 && entry[1] >= 0 && entry[1] < float64(len(lines)) {
			entries = append(entries, Entry{int(entry[0]), r.model.Phrase(lines[int(entry[1])], r.recipe.Seed, entry[2], entry[3])})
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Step - b.Step })
	return entries, err
}
