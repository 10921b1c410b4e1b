/** Pages and charts that open without a network. */
package io.tailrace.reports.html;
