/** A set for short-lived members. A `Set` rebuilds its table as they come and go, which swamps the collector. */
export class Roster<Member extends { seat: number }> {
  private readonly members: Member[] = [];

  add(member: Member): void {
    member.seat = this.members.push(member) - 1;
  }

  delete(member: Member): void {
    if (member.seat < 0) return;
    const moved = this.members.pop() as Member;
    if (moved !== member) this.members[(moved.seat = member.seat)] = moved;
    member.seat = -1;
  }

  /** A copy, so that members may leave while it is read. */
  all(): Member[] {
    return this.members.slice();
  }
}
