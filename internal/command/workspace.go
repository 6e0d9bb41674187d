package command

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"mrx/internal/job"
	"mrx/internal/storage"
	"mrx/internal/storage/scratch"
)

// Workspace is where one job's commands run in this process. If the job ships
// files, each command has a directory to itself, with links to them. If not, it
// runs in the current directory. It is safe for concurrent use.
type Workspace struct {
	Files []job.File
	// Scratch is --tmp. The directories go in the first, or in the default space.
	Scratch []string

	layOutOnce sync.Once
	err        error
	root       string
	cleaner    *guard
}

// enter returns a directory for one command, or "" for the current one.
func (w *Workspace) enter() (dir string, leave func(), err error) {
	if len(w.Files) == 0 {
		return "", func() {}, nil
	}
	w.layOutOnce.Do(func() { w.err = w.layOut() })
	if w.err != nil {
		return "", nil, fmt.Errorf("putting the shipped files in %w: %w", scratch.ErrSpace, w.err)
	}
	if dir, err = os.MkdirTemp(w.root, "task-"); err != nil {
		return "", nil, err
	}
	entries, err := os.ReadDir(w.shipped())
	for i := 0; i < len(entries) && err == nil; i++ {
		err = os.Symlink(filepath.Join(w.shipped(), entries[i].Name()), filepath.Join(dir, entries[i].Name()))
	}
	// What resists is left to the cleaner.
	return dir, func() { _ = os.RemoveAll(dir) }, err
}

func (w *Workspace) shipped() string { return filepath.Join(w.root, "files") }

func (w *Workspace) layOut() (err error) {
	space := scratch.New(w.Scratch)
	if w.root, err = os.MkdirTemp(space.Dir(), "mrx-commands-"); err != nil {
		return err
	}
	if w.root, err = storage.Abs(w.root); err != nil {
		return err
	}
	if w.cleaner, err = newGuard(`rm -rf "$1" || { chmod -R u+rwx "$1"; rm -rf "$1"; }`, w.root); err != nil {
		_ = os.Remove(w.root) // the first error is the one to report
		return err
	}
	if err := os.Mkdir(w.shipped(), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(w.shipped())
	if err != nil {
		return err
	}
	defer root.Close()
	// A script cannot be run while a child that another job has just forked holds it open.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for _, file := range w.Files {
		if err := place(space, root, file); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}

func place(space *scratch.Space, root *os.Root, file job.File) error {
	content := io.NewSectionReader(bytes.NewReader(file.Data), 0, int64(len(file.Data)))
	if file.Path != "" {
		opened, err := os.Open(file.Path)
		if err != nil {
			return err
		}
		defer opened.Close()
		info, err := opened.Stat()
		if err != nil {
			return err
		}
		content = io.NewSectionReader(opened, 0, info.Size())
	}
	if file.Unpack != "" {
		return unpack(space, root, file, content)
	}
	return write(space, root, file.Name, content)
}

// write makes a file that may be run, whatever its mode was.
func write(space *scratch.Space, root *os.Root, name string, content io.Reader) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	if _, err := io.Copy(space.Adopt(file), content); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}

// Close removes the shipped files. No command may be at work.
func (w *Workspace) Close() {
	if w.cleaner != nil {
		w.cleaner.release()
	}
}
