version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      # Tables and buffered writers report a failed write when they are flushed; files opened to read lose nothing.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, os.RemoveAll, os.Remove, (*os.File).Close, (io.ReadCloser).Close, (io.Closer).Close]
formatters:
  enable: [gofmt]
