// Package source holds users' text files, and positions and errors within them.
package source

import (
	"fmt"
	"io"
	"sort"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the largest source file that is accepted.
const MaxBytes = 4 << 20

// File is a named text.
type File struct {
	Name, Text string

	indexOnce  sync.Once
	lineStarts []int
}

// Read decodes a file, honouring a byte order mark.
func Read(name string, r io.Reader) (*File, error) {
	decoder := unicode.BOMOverride(unicode.UTF8.NewDecoder())
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, decoder), MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("%s: source is larger than the limit of %d MiB", name, MaxBytes>>20)
	}
	return &File{Name: name, Text: string(text)}, nil
}

// Pos is a byte offset in a file. The zero Pos stands for generated code.
type Pos struct {
	File   *File
	Offset int
}

// LineColumn counts both from 1, and columns in characters.
func (p Pos) LineColumn() (line, column int) {
	f := p.File
	f.indexOnce.Do(func() {
		f.lineStarts = []int{0}
		for i := range len(f.Text) {
			if f.Text[i] == '\n' || f.Text[i] == '\r' && (i+1 == len(f.Text) || f.Text[i+1] != '\n') {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	})
	line = sort.SearchInts(f.lineStarts, p.Offset+1)
	return line, 1 + utf8.RuneCountInString(f.Text[f.lineStarts[line-1]:p.Offset])
}

func (p Pos) String() string {
	if p.File == nil {
		return "generated code"
	}
	line, column := p.LineColumn()
	return fmt.Sprintf("%s:%d:%d", p.File.Name, line, column)
}

// Error is a mistake in a source file.
type Error struct {
	Pos     Pos
	Message string
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Message }

// Fail abandons parsing or checking, up to the nearest Catch.
func Fail(pos Pos, format string, args ...any) {
	panic(&Error{pos, fmt.Sprintf(format, args...)})
}

// Catch runs work and returns the error that it gave to Fail, if any.
func Catch(work func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
		default:
			panic(r)
		}
	}()
	work()
	return nil
}
