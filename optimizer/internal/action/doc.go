// Package action is the one path by which anything changes the cluster.
//
// A [Proposal] meets the guards, waits as an order until the record in ZooKeeper holds it, and is then taken through
// its stages by the rounds and by calls to Nimbus. The next step follows from the record and from where workers run,
// so after a crash or a failover an action goes on where it was. Each kind of change has a file of its own.
package action
