//go:build !linux

package child

import (
	"io"
	"os"
	"os/exec"

	"github.com/edsrzf/mmap-go"
)

func ownExecutable() (string, error) { return os.Executable() }

func newWindow(*exec.Cmd) (file *os.File, name string, cleanUp func(), err error) {
	if file, err = os.CreateTemp("", "twinsim-window"); err != nil {
		return nil, "", nil, err
	}
	return file, file.Name(), func() { _ = os.Remove(file.Name()) }, nil
}

func openWindow(name string) (mmap.MMap, error) {
	file, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer os.Remove(name)
	defer file.Close()
	return mmap.Map(file, mmap.RDWR, 0)
}

func claimStdout() io.WriteCloser { return os.Stdout }
