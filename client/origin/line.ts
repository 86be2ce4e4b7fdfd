export interface InLine<Item> {
  ahead: Item | undefined;
  behind: Item | undefined;
}

/** A first-in, first-out queue that an item can leave from any place in constant time. */
export class Line<Item extends InLine<Item>> {
  first: Item | undefined;
  last: Item | undefined;
  length = 0;

  join(item: Item): void {
    item.ahead = this.last;
    if (this.last) this.last.behind = item;
    else this.first = item;
    this.last = item;
    this.length++;
  }

  leave(item: Item): void {
    if (item.ahead) item.ahead.behind = item.behind;
    else this.first = item.behind;
    if (item.behind) item.behind.ahead = item.ahead;
    else this.last = item.ahead;
    item.ahead = item.behind = undefined;
    this.length--;
  }
}
