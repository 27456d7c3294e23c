package ludus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinsim/twinsim/internal/source"
)

// Move is a line of a script: a patch, for when so many steps have been taken.
type Move struct {
	Step int
	Line string
	Pos  source.Pos
}

var scriptLine = regexp.MustCompile(`[^\s][^\r\n]*`)

// ReadScript reads lines of a step and a patch, in order of step. A line may be a comment, from #.
func ReadScript(name string) (moves []Move, err error) {
	file, err := read(openFile, name)
	if err != nil {
		return nil, err
	}
	for _, at := range scriptLine.FindAllStringIndex(file.Text, -1) {
		line := file.Text[at[0]:at[1]]
		move, first := Move{Pos: source.Pos{File: file, Offset: at[0]}}, strings.FieldsFunc(line+" .", func(r rune) bool { return r <= ' ' })[0]
		if line[0] == '#' {
			continue
		}
		move.Line = strings.TrimSpace(strings.TrimPrefix(line, first))
		if move.Step, err = strconv.Atoi(first); err != nil || move.Line == "" || move.Step < 0 || len(moves) > 0 && move.Step < moves[len(moves)-1].Step {
			return nil, fmt.Errorf("%v: expected a step, no earlier than the line before, and then a patch, as in `500 isolate CH_02`", move.Pos)
		}
		moves = append(moves, move)
	}
	return moves, nil
}

// Follow gives a function that makes the moves that are due, and gives the step of the next. It tells a log of each.
// A game that goes on from a checkpoint does not make a move again.
func (g *Game) Follow(moves []Move, log io.Writer) func(context.Context) (int, error) {
	moves = slices.DeleteFunc(slices.Clone(moves), func(move Move) bool {
		return move.Step < g.Steps() || slices.ContainsFunc(g.Contract.Applied, func(a Applied) bool { return a.Step == move.Step && a.Line == move.Line })
	})
	return func(ctx context.Context) (int, error) {
		for ; len(moves) > 0; moves = moves[1:] {
			if moves[0].Step > g.Steps() {
				return moves[0].Step, nil
			}
			err := g.Patch(ctx, moves[0].Line)
			if _, rejected := errors.AsType[Rejection](err); rejected {
				fmt.Fprintf(log, "%v: rejected: %v\n", moves[0].Pos, err)
			} else if err != nil {
				return 0, err
			} else {
				fmt.Fprintf(log, "%v: applied at step %d\n", moves[0].Pos, g.Steps())
			}
		}
		return math.MaxInt, nil
	}
}
