/** @file Keeps the end of the chat in sight, unless the reader has scrolled away from it. */

import { part } from "../shell/dom.js";

const NEAR_PX = 60;

const scroller = part("chat-scroller");
const toEnd = part("to-end");
let following = true;
let lastTop = 0;

export function scrollToEnd() {
  follow(true);
  scrollTo(scroller.scrollHeight);
}

/**
 * A reply taller than the screen is shown from its start, where the answer is.
 * @param {HTMLElement} reply
 */
export function reveal(reply) {
  if (!following) toEnd.classList.add("has-news");
  else if (reply.offsetHeight > scroller.clientHeight) {
    follow(false);
    scrollTo(reply.offsetTop - NEAR_PX);
  }
}

/** @param {() => void} addAbove */
export function keepingPlace(addAbove) {
  const fromEnd = scroller.scrollHeight - scroller.scrollTop;
  addAbove();
  scrollTo(scroller.scrollHeight - fromEnd);
}

/** @param {number} top */
function scrollTo(top) {
  scroller.scrollTop = top;
  lastTop = scroller.scrollTop;
}

/** @param {boolean} isFollowing */
function follow(isFollowing) {
  following = isFollowing;
  toEnd.hidden = following;
  if (following) toEnd.classList.remove("has-news");
}

scroller.addEventListener("scroll", () => {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  if (scrollHeight - scrollTop - clientHeight < NEAR_PX) follow(true);
  else if (scrollTop < lastTop) follow(false);
  lastTop = scrollTop;
});
toEnd.addEventListener("click", scrollToEnd);

const resizes = new ResizeObserver(() => following && scrollToEnd());
resizes.observe(scroller);
resizes.observe(part("chat-content"));
