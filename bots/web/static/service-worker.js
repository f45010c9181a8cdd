/** @file Keeps the public files of the page. */
