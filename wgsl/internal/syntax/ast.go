// Package syntax parses WGSL, plus the directive `import NAME;`.
package syntax

import "github.com/twinsim/twinsim/internal/source"

// ExprKind is the form of an expression.
type ExprKind uint8

// Types are written as names, so they are expressions too.
const (
	Number ExprKind = iota // Text
	Name                   // Text<Template>
	Call                   // Text<Template>(Args)
	Unary                  // Text Args[0]
	Binary                 // Args[0] Text Args[1]
	Index                  // Args[0][Args[1]]
	Member                 // Args[0].Text
)

// Expr is an expression.
type Expr struct {
	Kind     ExprKind
	Pos      source.Pos
	Text     string
	Template []*Expr
	Args     []*Expr
	height   int
}

// Attribute is `@Name(Args)`.
type Attribute struct {
	Pos  source.Pos
	Name string
	Args []*Expr
}

// Attributes is a list of attributes.
type Attributes []Attribute

// Find returns the attribute with a name, or nil.
func (list Attributes) Find(name string) *Attribute {
	for i := range list {
		if list[i].Name == name {
			return &list[i]
		}
	}
	return nil
}

// Decl declares a name.
type Decl struct {
	// Keyword is const, override, var, let, alias, struct or fn, or empty for a member or parameter.
	Keyword    string
	Pos        source.Pos
	Name       string
	Attributes Attributes
	Template   []*Expr // address space and access mode
	Type       *Expr   // for a function, the result
	Value      *Expr
	Fields     []*Decl // members or parameters
	Body       []*Stmt
	// ReturnsEarly is set when a function has a return other than its last statement.
	ReturnsEarly bool
}

// StmtKind is the form of a statement.
type StmtKind uint8

// `for` and `while` arrive as a Loop with a condition in Value.
const (
	Declare  StmtKind = iota // Decl
	Assign                   // Target Operator= Value; no Target for `_`, no Value for ++ and --
	Evaluate                 // Value, a call
	Block                    // Body
	If                       // the first of Clauses whose condition holds
	Switch                   // Value, Clauses
	Loop                     // Value, Body, Continuing
	Break
	BreakIf // Value
	Continue
	Return // Value
	Assert // Value
)

// Stmt is a statement.
type Stmt struct {
	Kind       StmtKind
	Pos        source.Pos
	Decl       *Decl
	Operator   string
	Target     *Expr
	Value      *Expr
	Body       []*Stmt
	Continuing []*Stmt
	Clauses    []Clause
}

// Clause is an arm of an If or a Switch. `else` and `default` set Default.
type Clause struct {
	Pos     source.Pos
	Tests   []*Expr
	Default bool
	Body    []*Stmt
}

// File is a parsed source file.
type File struct {
	Imports []*Expr
	Decls   []*Decl
	Asserts []*Stmt
}
