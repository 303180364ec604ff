const players = [...document.querySelectorAll("audio")];
for (const area of document.querySelectorAll(".moments")) {
  const player = players[area.dataset.player];
  const seconds = Number(area.dataset.seconds);
  const playhead = area.previousElementSibling;
  area.addEventListener("click", (click) => {
    const box = area.getBoundingClientRect();
    for (const other of players) other.pause();
    player.currentTime = (seconds * (click.clientX - box.left)) / box.width;
    player.play();
  });
  player.addEventListener("timeupdate", () => {
    const x = (area.width.baseVal.value * player.currentTime) / seconds;
    playhead.setAttribute("transform", `translate(${x} 0)`);
    playhead.style.visibility = "visible";
  });
}
