package child

import (
	"io"
	"os"
	"os/exec"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"
)

// ownExecutable is still this program after its file has been rebuilt.
func ownExecutable() (string, error) { return "/proc/self/exe", nil }

func newWindow(command *exec.Cmd) (file *os.File, name string, cleanUp func(), err error) {
	descriptor, err := unix.MemfdCreate("twinsim", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, "", nil, err
	}
	command.ExtraFiles = []*os.File{os.NewFile(uintptr(descriptor), "window")}
	return command.ExtraFiles[0], "inherited", func() {}, nil
}

func openWindow(name string) (mmap.MMap, error) {
	const firstExtraFile = 3
	return mmap.Map(os.NewFile(firstExtraFile, name), mmap.RDWR, 0)
}

// claimStdout sends what drivers print to standard error, where it cannot corrupt a reply.
func claimStdout() io.WriteCloser {
	replies, err := unix.Dup(unix.Stdout)
	if err != nil || unix.Dup3(unix.Stderr, unix.Stdout, 0) != nil {
		return os.Stdout
	}
	return os.NewFile(uintptr(replies), "replies")
}
