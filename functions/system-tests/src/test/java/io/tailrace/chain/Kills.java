package io.tailrace.chain;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** The kills that are wanted of a group of functions, and those that have been made. */
final class Kills {
  final Semaphore wanted = new Semaphore(0);
  final AtomicInteger inFlight = new AtomicInteger();
  final AtomicInteger beforeAnswer = new AtomicInteger();

  private int asked;

  /** A function that has just started is spared until it has succeeded so many times. */
  final int grace;

  Kills(int grace) {
    this.grace = grace;
  }

  void want(int times) {
    asked += times;
    wanted.release(times);
  }

  boolean areAllMade() {
    return made() == asked;
  }

  int made() {
    return inFlight.get() + beforeAnswer.get();
  }

  @Override
  public String toString() {
    return inFlight + " kills in flight and " + beforeAnswer + " before the answer";
  }
}
