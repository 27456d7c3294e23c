// Package model loads a model file, and compiles it into a program.
package model

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/wgsl"
	"github.com/twinsim/twinsim/wgsl/program"
)

// expression is WGSL over the model's constants and parameters. A plain number needs no quotes.
type expression string

func (e *expression) UnmarshalText(text []byte) error {
	*e = expression(text)
	return nil
}

// Param describes an override that users may set.
type Param struct {
	About    string
	Unit     string
	Default  *float64
	Min, Max *float64
	// Small is about the value that a size has in the start-up parity check.
	Small int
}

type bufferSpec struct {
	Shape          []expression
	Role           program.Role
	AllowNonFinite bool `toml:"allow_non_finite"`
	// Input buffers are loaded all together or not at all.
	Input bool
}

// passSpec has exactly one of Entry, Stencil, Scan, Sort and Bin.
type passSpec struct {
	Entry     string
	Over      []expression
	Unordered bool
	// Scene passes make up the inputs, and are left out when those are loaded.
	Scene bool

	Stencil string
	Scan    string
	Sort    string
	Values  string
	Bits    expression
	Bin     string
	Order   string
	Starts  string
}

type requirement struct {
	That expression
	Else string
}

type file struct {
	Description       string
	Sources           []string
	Params            map[string]Param
	Require           []requirement
	Buffers           map[string]bufferSpec
	Setup, Step, View []passSpec
}

// Model is a parsed model file with its WGSL.
type Model struct {
	Name, Description string
	Params            map[string]Param
	// Twin names the hand-written Go twin of a built-in model.
	Twin string

	file   file
	module *wgsl.Module
}

func readSource(files fs.FS, name string) (*source.File, error) {
	f, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return source.Read(name, f)
}

// Load reads a model file and the sources that it names, which lie beside it.
func Load(files fs.FS, name string) (*Model, error) {
	text, err := readSource(files, name)
	if err != nil {
		return nil, err
	}
	m := &Model{Name: strings.TrimSuffix(path.Base(name), path.Ext(name))}
	if err := toml.NewDecoder(strings.NewReader(text.Text)).DisallowUnknownFields().Decode(&m.file); err != nil {
		return nil, placeTOMLError(name, err)
	}
	m.Description, m.Params = m.file.Description, m.file.Params
	sources := make([]*source.File, len(m.file.Sources))
	for i, sourceName := range m.file.Sources {
		if sources[i], err = readSource(files, path.Join(path.Dir(name), sourceName)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	m.module, err = wgsl.Parse(sources...)
	return m, err
}

func placeTOMLError(name string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, column := unknown.Errors[0].Position()
		return fmt.Errorf("%s:%d:%d: unknown key %s", name, line, column, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := malformed.Position()
		name = fmt.Sprintf("%s:%d:%d", name, line, column)
	}
	return fmt.Errorf("%s: %s", name, strings.TrimPrefix(err.Error(), "toml: "))
}
