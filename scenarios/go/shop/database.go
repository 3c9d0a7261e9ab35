package main

import (
	"context"
	"database/sql/driver"
	"time"
)

// database is the least that database/sql accepts as a driver. Every statement takes 50 ms, and every query has
// endless rows.
type database struct{}

func (d database) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (d database) Driver() driver.Driver                        { return d }
func (d database) Open(string) (driver.Conn, error)             { return d, nil }
func (d database) Prepare(string) (driver.Stmt, error)          { return d, nil }
func (d database) Begin() (driver.Tx, error)                    { return d, nil }
func (database) Commit() error                                  { return nil }
func (database) Rollback() error                                { return nil }
func (database) Close() error                                   { return nil }
func (database) NumInput() int                                  { return 0 }
func (database) Columns() []string                              { return nil }
func (database) Next([]driver.Value) error                      { return nil }

func (d database) Exec(arguments []driver.Value) (driver.Result, error) {
	_, err := d.Query(arguments)
	return driver.ResultNoRows, err
}

func (d database) Query([]driver.Value) (driver.Rows, error) {
	time.Sleep(50 * time.Millisecond)
	return d, nil
}
